// /tasks: all that runs beside the chat, or did, each on a page that follows it.
import { messageOf } from "../../../lib/protocol/errors.ts";
import { counted } from "../../../lib/protocol/words.ts";
import { duration } from "../phrases.ts";
import { theme } from "../theme.ts";
import { clean, fit, oneLine, wrapExactly } from "../widgets/layout.ts";
import { Pager } from "../widgets/pager.ts";
import { Conversation } from "./conversation.ts";
import type { CommandContext } from "./screen-command.ts";
import type { Task, TaskBook } from "./task-book.ts";

const KINDS: Record<string, string> = { agent: "crewmate", shell: "command" };
const FOLLOW_MS = 400;
/** The most that a page's status and keys take of its last row. */
const KEYS_WIDTH = 68;

const statusOf = ({ state, status }: Task) => state === "ended" ? status ?? "ended" : "running";

/** What a page shows, last piece first. `version` differs when that does. */
interface Content {
  version: unknown;
  pieces(width: number): Iterable<string[]>;
}

function textContent(text: string): Content {
  const pieces = (width: number) => clean(text).split("\n").reverse().map((line) => wrapExactly(line, width));
  return { version: text, pieces };
}

/** A crewmate's page is a chat of its own, made from its rows. Any other task is asked for its output. */
async function contentOf(task: Task, book: TaskBook, { session, place, screen }: CommandContext): Promise<Content> {
  if (task.task_type !== "agent") {
    const gone = [task.summary, task.output_file && `Its output is in ${task.output_file}`].filter(Boolean).join("\n");
    const { text } = await session.request("task/output", { task_id: task.task_id }).catch(() => ({ text: gone }));
    return textContent(text.trimEnd() || "It has printed nothing.");
  }
  const rows = book.rowsOf(task);
  function pieces(width: number) {
    const own = new Conversation(place, () => screen.tui.requestRender());
    own.log.clear();
    if (task.prompt) own.showInput(task.task_id, task.prompt, false);
    for (const row of rows) own.take({ ...row, parent_call_id: undefined });
    return own.log.unfolded(width);
  }
  return { version: rows.length, pieces };
}

async function watch(id: string, book: TaskBook, context: CommandContext): Promise<void> {
  const { session, dialogs, screen, print } = context;
  const first = book.get(id)!;
  const task = () => book.get(id) ?? first;
  const stop = () => session.request("agent/stop", { agent_id: id }).catch((error) => print(messageOf(error), "error"));
  let content = await contentOf(task(), book, context);
  let pager: Pager;
  const timer = setInterval(async () => {
    const latest = await contentOf(task(), book, context);
    if (latest.version !== content.version) pager.reload();
    content = latest;
    screen.tui.requestRender();
  }, FOLLOW_MS);
  await dialogs.custom((done) =>
    pager = new Pager({
      get title() {
        // The keys take the right of the row, and the status must not be what is cut.
        const name = fit(oneLine(task().description ?? id), Math.max(12, screen.tui.terminal.columns - KEYS_WIDTH));
        return `${name} ${theme.muted(`· ${statusOf(task())}`)}`;
      },
      get action() {
        return statusOf(task()) === "running" ? { key: "ctrl+x" as const, hint: "Ctrl+X stop", run: stop } : undefined;
      },
      pieces: (width) => content.pieces(width),
      at: "end",
      rows: () => screen.tui.terminal.rows,
    }, done)
  );
  clearInterval(timer);
}

export async function tasks(book: TaskBook, context: CommandContext): Promise<void> {
  let current: string | undefined;
  while (true) {
    const { work } = await context.session.facts();
    const choices = book.all.map((task) => {
      const { task_id: value, task_type: kind = "task", description = value, usage } = task;
      const since = task.state !== "ended" && work.find(({ id }) => id === value)?.start_time;
      const status = statusOf(task) + (since ? ` for ${duration(Date.now() - since)}` : "");
      const facts = [KINDS[kind] ?? kind, status, usage && counted(usage.tool_uses, "call")];
      return { value, label: description, detail: facts.filter(Boolean).join(" · ") };
    });
    if (choices.length === 0) return context.print("Nothing runs beside this chat, and nothing has.");
    const text = "Open one to watch it, read it or stop it.";
    current = await context.dialogs.choose({ title: "Tasks", text, choices, current });
    if (!current) return;
    await watch(current, book, context);
  }
}

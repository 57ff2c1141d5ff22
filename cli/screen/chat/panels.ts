// The lines around the editor: the todo list, tasks, waiting inputs and the list of keys.
import type { RowOf, Todo } from "../../../lib/protocol/rows.ts";
import { counted } from "../../../lib/protocol/words.ts";
import { keyName } from "../keys.ts";
import { type Style, theme } from "../theme.ts";
import { fit, oneLine, pad } from "../widgets/layout.ts";
import type { Outgoing } from "./outbox.ts";

const TODO_LOOKS: Record<Todo["status"], Style> = {
  completed: (text) => `${theme.success("✓")} ${theme.muted(theme.strikethrough(text))}`,
  in_progress: (text) => `${theme.accent("■")} ${theme.bold(text)}`,
  pending: (text) => `${theme.muted("□")} ${text}`,
};

const keys = () => [
  ["/", "commands"],
  ["@", "files and folders"],
  ["!", "a shell line"],
  ["/plan", "plan before building"],
  ["/tasks", "all that runs"],
  [keyName("newLine"), "new line"],
  [keyName("nextMode"), "next mode"],
  [keyName("interrupt"), "interrupt; twice, rewind"],
  [keyName("queue"), "queue for after the turn"],
  [keyName("background"), "send to the background"],
  [keyName("transcript"), "the chat in full, and find"],
  [keyName("searchHistory"), "search earlier prompts"],
  [keyName("todos"), "hide or show the todos"],
  [keyName("editOutside"), "write in $EDITOR"],
  [keyName("pasteImage"), "paste an image"],
  [keyName("concourse"), "the concourse"],
  ["Ctrl+D", "exit"],
];

const MAX_ROWS = 6;

/** A long list shows the part where the work is. */
export function todoLines(todos: readonly Todo[], width: number): string[] {
  const done = todos.filter(({ status }) => status === "completed").length;
  if (todos.length === 0) return [];
  const current = todos.findIndex(({ status }) => status !== "completed");
  const first = Math.max(0, Math.min(current - 1, todos.length - MAX_ROWS));
  const rows = todos.slice(first, first + MAX_ROWS).map(({ status, content }) => TODO_LOOKS[status](oneLine(content)));
  const title = `  Todo · ${done} of ${todos.length} done · ${keyName("todos")} hides`;
  return ["", theme.muted(title), ...rows.map((row) => fit(`  ${row}`, width))];
}

export function taskLines(tasks: readonly RowOf<"task">[], width: number): string[] {
  const rows = tasks.slice(0, MAX_ROWS).map(({ description, task_id, last_tool, summary, usage }) => {
    const facts = [usage && counted(usage.tool_uses, "call"), last_tool ?? summary].filter(Boolean).join(" · ");
    return fit(`${theme.special("◌")} ${oneLine(description ?? task_id)}  ${theme.muted(oneLine(facts))}`, width);
  });
  const more = tasks.length > MAX_ROWS ? `and ${tasks.length - MAX_ROWS} more · ` : "";
  return rows.length > 0 ? ["", ...rows, theme.muted(`  ${more}/tasks watches or stops them`)] : [];
}

export function waitingLines(waiting: readonly Outgoing[], width: number): string[] {
  const rows = waiting.slice(-MAX_ROWS).map(({ text, priority }) => {
    const when = priority === "now" ? "next step" : "after this turn";
    return fit(`  ${theme.muted(`↳ ${when}:`)} ${oneLine(text.slice(0, 2 * width))}`, width);
  });
  return rows.length > 0 ? [...rows, theme.muted("    ↑ takes the last one back")] : [];
}

export function keyLines(width: number): string[] {
  const cells = keys().map(([key = "", effect = ""]) =>
    pad(theme.accent(pad(`${key} `, 12)) + theme.muted(effect), 39)
  );
  const columns = Math.max(1, Math.min(3, Math.floor((width - 2) / 39)));
  const height = Math.ceil(cells.length / columns);
  return Array.from(
    { length: height },
    (_, row) => `  ${cells.filter((_, at) => at % height === row).join("")}`.trimEnd(),
  );
}

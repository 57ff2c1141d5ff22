// What a summary must not be trusted with: the user's own words, and the state of the session.
import { CLEARED } from "../../journal/context.ts";
import type { Input } from "../../journal/records.ts";
import { checkoutsOf } from "../../permissions/paths/open-territory.ts";
import { escapeTags } from "../../protocol/markup.ts";
import { type Message, type Part, textOf } from "../../protocol/messages.ts";
import { counted } from "../../protocol/words.ts";
import { tokensInText } from "../../providers/token-estimate.ts";
import type { Agent } from "../agent.ts";
import { abridged } from "./set-aside.ts";

/** The shares of the window that the user's words, and that standing instructions, may keep. */
const PROMPTS_SHARE = 0.15;
const STANDING_SHARE = 0.15;
const MOST_PROMPT_TOKENS = 20_000;

/** The prompts of the whole session that were not rewound, as the model read them but for attached files. */
function promptsOf({ transcript }: Agent): { sent: Part[]; text: string }[] {
  const inputs: Input[] = [];
  for (const record of transcript.journal.records()) {
    if (record.type === "input") inputs.push(record);
    const rewound = record.type === "rewind" ? inputs.findIndex(({ id }) => id === record.inputId) : -1;
    if (rewound >= 0) inputs.length = rewound;
  }
  return inputs.filter(({ kind, sent }) => kind === "prompt" && sent?.length !== 0).map(
    ({ content, sent = content }) => {
      const typed = textOf(content);
      return { sent, text: typed.startsWith("/") ? textOf(sent) : typed };
    },
  );
}

/** The user's prompts that are about to leave the context: the latest, the first, and then as many as fit. */
export function userWords(agent: Agent, kept: Message[], window: number): string | undefined {
  const staying = new Set(kept.flatMap((message) => (message.role === "user" ? textOf(message.content) : [])));
  const prompts = promptsOf(agent).filter(({ sent }) => !staying.has(textOf(sent)));
  let room = Math.min(MOST_PROMPT_TOKENS, window * PROMPTS_SHARE);
  const chosen = new Map<number, string>();
  for (const index of new Set([prompts.length - 1, 0, ...[...prompts.keys()].reverse()])) {
    if (room < 50 || !prompts[index]) break;
    const text = abridged(prompts[index].text, chosen.size === 0 && prompts.length > 1 ? room * 0.7 : room, agent);
    chosen.set(index, text);
    room -= tokensInText(text) + 10;
  }
  if (chosen.size === 0) return undefined;
  const quoted = [...chosen].sort(([a], [b]) => a - b).map(([, text]) =>
    `<user-prompt>\n${escapeTags(text, "user-prompt")}\n</user-prompt>`
  );
  const missing = prompts.length - chosen.size;
  return [`The user's own words, oldest first${missing > 0 ? `, less ${counted(missing, "prompt")}` : ""}:`, ...quoted]
    .join("\n");
}

/** Where the shell is, and what runs or stands beside the turn. */
export function sessionState({ place, toolEnv, tasks, transcript }: Agent): string[] {
  const running = [...tasks.values()].filter(({ status }) => status === "running").map(({ id, name }) =>
    `${id} (${name})`
  );
  const worktrees = checkoutsOf(place).slice(1).filter((folder) => /[\\/]\.mercury[\\/]/.test(folder));
  const { todos } = transcript.history;
  return [
    toolEnv.shellFolder !== place.cwd && `The shell is in ${toolEnv.shellFolder}`,
    running.length > 0 && `Still running: ${running.join(", ")}`,
    worktrees.length > 0 && `This project's worktrees: ${worktrees.slice(0, 20).join(", ")}`,
    todos.length > 0 && `The todo list: ${JSON.stringify(todos)}`,
  ].filter((line) => typeof line === "string");
}

/**
 * Notes the standing news, such as nested guides, and the instructions that tools have loaded, such as skills.
 * The function that it gives tells the model again those that have left the context since.
 */
export function standingInstructions(agent: Agent, window: number): () => void {
  const { transcript, toolbox } = agent;
  const { context } = transcript.history;
  const standing = new Map(context.topics);
  const loaded = context.messages.flatMap((message) =>
    message.role === "tool" && !message.isError && toolbox.find(message.tool)?.instructs ? message : []
  );
  return () => {
    for (const { tool, callId, content } of loaded) {
      const stays = context.messages.some((message) =>
        message.role === "tool" && message.callId === callId && message.content === content
      );
      const text = textOf(content);
      if (!stays && content !== CLEARED) {
        standing.set(`${tool}:${text.slice(0, 100)}`, `You loaded this with ${tool}, and it still holds:\n${text}`);
      }
    }
    const lost = [...standing].filter(([topic]) => !context.topics.has(topic)).sort(([, a], [, b]) =>
      a.length - b.length
    );
    let room = window * STANDING_SHARE;
    for (const [index, [topic, text]] of lost.entries()) {
      const told = abridged(text, Math.max(250, room / (lost.length - index)), agent);
      room -= tokensInText(told);
      transcript.tellModel(told, topic);
    }
  };
}

// The first stage: from a project's journals to a book.
import { sha256 } from "#sha256";
import { savedSessions } from "../../../journal/store.ts";
import { MercuryError } from "../../../protocol/errors.ts";
import { type Message, textOf } from "../../../protocol/messages.ts";
import { tokensIn } from "../../../providers/token-estimate.ts";
import { functionTools } from "../../../providers/wires/chat.ts";
import { joined, unlessEmpty } from "../../../providers/wires/codec.ts";
import { projectRoot, projectStore } from "../../../workspace/project.ts";
import { counted, type Workshop } from "../workshop.ts";
import { type BookMessage, type Conversation, isReply, spokenText } from "./book.ts";
import { knownSecrets, redact } from "./redact.ts";
import { type Turn, turnsOf } from "./turns.ts";

const HELD_OUT_SHARE = 0.1;
/** A conversation takes no further turn past this, so that most fit the default length beside the system prompt. */
const CONVERSATION_TOKENS = 10_000;

type Tally = Record<Turn["ending"] | "duplicate", number>;

function bookMessage(message: Message): BookMessage {
  if (message.role === "user") return { role: "user", content: textOf(message.content) };
  if (message.role === "tool") {
    return { role: "tool", content: textOf(message.content), name: message.tool, tool_call_id: message.callId };
  }
  const calls = message.content.filter((block) => block.type === "tool_call")
    .map(({ id, name, input }) => ({ id, type: "function", function: { name, arguments: input } }));
  return {
    role: "assistant",
    content: joined(message.content, "text"),
    reasoning_content: joined(message.content, "reasoning").trim() || undefined,
    tool_calls: unlessEmpty(calls),
  };
}

function conversationOf(turns: Turn[]): Pick<Conversation, "messages" | "tools"> {
  const { prefix } = turns[0]!;
  const messages: BookMessage[] = prefix ? [{ role: "system", content: prefix.system }] : [];
  for (const message of turns.flatMap((turn) => turn.messages).map(bookMessage)) {
    const last = messages.at(-1);
    // Many chat templates refuse two user messages in a row.
    if (last?.role === "user" && message.role === "user") last.content += `\n\n${message.content}`;
    else messages.push(message);
  }
  return { messages, tools: functionTools(prefix?.tools ?? []) };
}

/** What was asked and answered. News and tool output hold dates and timings, which make no turn new. */
function fingerprint({ messages }: Turn): string {
  const spoken = messages.filter(({ role }) => role !== "tool").map(bookMessage);
  return sha256(spoken.filter(({ content }) => !content.startsWith("<mercury>")).map(spokenText).join("\n"));
}

/** The unbroken runs of a session's usable turns. `seen` and `tally` span the sessions. */
function runsOf(file: string, seen: Set<string>, tally: Tally): Turn[][] {
  const runs: Turn[][] = [];
  let open: Turn[] | undefined;
  let tokens = 0;
  for (const turn of turnsOf(file)) {
    const print = fingerprint(turn);
    const verdict = turn.ending === "completed" && seen.has(print) ? "duplicate" : turn.ending;
    tally[verdict]++;
    if (verdict === "rewound") continue;
    if (verdict !== "completed") {
      open = undefined;
      continue;
    }
    seen.add(print);
    const size = tokensIn(turn.messages);
    if (!open || tokens + size > CONVERSATION_TOKENS) {
      runs.push(open = []);
      tokens = 0;
    }
    open.push(turn);
    tokens += size;
  }
  return runs;
}

/** By digest, so that a session seldom changes sides as more are recorded. */
function heldOutAmong(sessions: string[]): Set<string> {
  const count = sessions.length < 2 ? 0 : Math.ceil(sessions.length * HELD_OUT_SHARE);
  return new Set(sessions.map((id) => `${sha256(id)} ${id}`).sort().slice(0, count).map((rank) => rank.slice(65)));
}

/** The project's completed turns, redacted and split, with a summary of what went in and what did not. */
export function compileBook(workshop: Workshop): { book: Conversation[]; summary: string } {
  const { place } = workshop;
  const tally: Tally = { completed: 0, unfinished: 0, rewound: 0, duplicate: 0 };
  const seen = new Set<string>();
  const secrets = knownSecrets(workshop);
  const sessions = new Map<string, ReturnType<typeof conversationOf>[]>();
  for (const { id, file } of savedSessions(projectStore(place)).reverse()) {
    const runs = runsOf(file, seen, tally);
    if (runs.length > 0) sessions.set(id, redact(runs.map(conversationOf), secrets));
  }

  const leftOut = `${tally.unfinished} unfinished, ${tally.rewound} rewound, ${tally.duplicate} duplicate`;
  if (sessions.size === 0) {
    throw new MercuryError(
      `Cannot make a book for "${projectRoot(place)}": no saved session has a completed turn (${leftOut}); `
        + "work with Mercury in this project first",
    );
  }
  const heldOut = heldOutAmong([...sessions.keys()]);
  const book = [...sessions].flatMap(([session, conversations]) =>
    conversations.map((entry): Conversation => ({
      session,
      split: heldOut.has(session) ? "held-out" : "train",
      ...entry,
    }))
  );

  const messages = book.flatMap((entry) => entry.messages);
  const replies = messages.filter(isReply);
  const calls = replies.flatMap((reply) => reply.tool_calls ?? []);
  const masks = messages.reduce((sum, message) => sum + JSON.stringify(message).split("[masked:").length - 1, 0);
  const summary = [
    `Sessions       ${sessions.size} (${heldOut.size} held out)`,
    `Turns          ${tally.completed} in ${counted(book.length, "conversation")}`,
    `Replies        ${replies.length} with ${counted(calls.length, "tool call")}`,
    `Turns left out ${leftOut}`,
    `Secrets masked ${masks}`,
  ];
  return { book, summary: summary.join("\n") };
}

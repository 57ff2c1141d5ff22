// Puts right a reply whose meaning is plain and whose form is not.
import { type Block, isJsonObject, type Message, textOf, textPart } from "../../protocol/messages.ts";
import type { ModelRequest, Reply } from "../model.ts";
import { freshId } from "../wires/draft.ts";
import { unbundled } from "./bundled-calls.ts";
import { OPENING } from "./call-marks.ts";
import { parseLoosely } from "./loose-json.ts";
import { callsIn, type TextCall } from "./text-calls.ts";

/** The same reply when there is nothing to mend, and otherwise one with a new id. */
export function mendReply(reply: Reply, request: ModelRequest): Reply {
  const given = reply.message.content;
  const blocks = given.flatMap(withThinkingApart).map(withArgumentsMended);
  const mayHoldCall = request.tools.length > 0 && !request.forbidTools && reply.stop !== "refusal"
    && !blocks.some(({ type }) => type === "tool_call");
  const content = (mayHoldCall ? withTextCalls(blocks, request, reply.stop === "max_tokens") : blocks)
    .flatMap((block) => unbundled(block, request));
  if (content.length === given.length && content.every((block, index) => block === given[index])) return reply;
  const stop = reply.stop === "end_turn" && content.some(({ type }) => type === "tool_call") ? "tool_use" : reply.stop;
  return { ...reply, stop, message: { ...reply.message, id: freshId("msg"), content } };
}

/** Some chat templates open `<think>` themselves, so that the model writes only its end. */
function withThinkingApart(block: Block, index: number): Block[] {
  const found = index === 0 && block.type === "text"
    && /^([^]*?)(?:(?<=\n)<\/think>|<\/think>(?=[ \t]*\n))\s*([^]*)$/.exec(block.text);
  if (!found || /<think>|```/.test(found[1]!)) return [block];
  return [{ type: "reasoning", text: found[1]!.trim() }, textPart(found[2]!)];
}

function withArgumentsMended(block: Block): Block {
  if (block.type !== "tool_call" || block.malformed === undefined || block.cut) return block;
  const { malformed, ...call } = block;
  const value = parseLoosely(malformed);
  // Some models encode their arguments twice.
  const input = typeof value === "string" ? parseLoosely(value) : value;
  return isJsonObject(input) ? { ...call, input } : block;
}

function withTextCalls(blocks: Block[], { tools, messages }: ModelRequest, wasCut: boolean): Block[] {
  const last = blocks.at(-1);
  const isTool = (name: string) => tools.some((tool) => tool.name.toLowerCase() === name.toLowerCase());
  const found = last?.type === "text" ? callsIn(last.text, isTool) : undefined;
  if (!found || found.calls.some((call) => isRepeated(call, messages))) return blocks;
  const calls = found.calls.map((call): Block => (
    { type: "tool_call", id: freshId("call"), ...call, ...call.malformed !== undefined && wasCut && { cut: true } }
  ));
  return [...blocks.slice(0, -1), ...found.words ? [textPart(found.words)] : [], ...calls];
}

/** Only letters and digits, so that a copy is known whatever its spacing and escapes, and without Read's numbers. */
const gist = (text: string) => text.replace(/^\d+\t/gm, "").replace(/\\[nrt]|\\u\w{4}|[^a-z0-9]/gi, "").toLowerCase();

const valuesIn = (value: unknown): string[] =>
  typeof value === "object" && value !== null ? Object.values(value).flatMap(valuesIn) : [String(value)];

/** The forms that need no opening mark: a JSON object, and a Python list. */
const UNMARKED_CALL = /["'](arguments|parameters|input|args)\\?["']\s*:|\[[\s,]*[\w.-]+\([\s,]*(\w+\s*=|\))/;

/** Whether the model only copied a call that stood in something it was shown, such as a file or a web page. */
function isRepeated({ name, input }: TextCall, messages: readonly Message[]): boolean {
  const pieces = [name, ...valuesIn(input)].map(gist);
  return messages.some((message) => {
    const text = message.role === "assistant" ? "" : textOf(message.content);
    if (text.search(OPENING) < 0 && !UNMARKED_CALL.test(text)) return false;
    const shown = gist(text);
    return pieces.every((piece) => shown.includes(piece));
  });
}

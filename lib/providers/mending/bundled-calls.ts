// Other agents have tools that stand for several calls. Each becomes a call of its own, to be judged and shown as one.
import { attempt } from "../../protocol/errors.ts";
import { type Block, isJsonObject, type JsonObject, type ToolCall } from "../../protocol/messages.ts";
import { parseJson } from "../../protocol/parse-json.ts";
import type { ModelRequest } from "../model.ts";
import { freshId } from "../wires/draft.ts";

type Call = Pick<ToolCall, "name" | "input">;

const parsed = (value: unknown) => typeof value === "string" ? attempt(() => parseJson(value)) ?? value : value;

function listedCall(item: unknown): Call | undefined {
  if (!isJsonObject(item)) return undefined;
  const [name, input] = [item.recipient_name ?? item.tool, parsed(item.parameters ?? {})];
  if (typeof name !== "string" || !isJsonObject(input)) return undefined;
  const own = name.replace(/^functions\./, "");
  // The call is sent back with the conversation, and providers refuse other names.
  return /^[\w-]{1,64}$/.test(own) ? { name: own, input } : undefined;
}

/** A pattern's files are listed, and the model reads those that it wants. */
function readOf(path: unknown): Call | undefined {
  if (typeof path !== "string") return undefined;
  return /[*?{]/.test(path) ? { name: "Glob", input: { pattern: path } } : { name: "Read", input: { file_path: path } };
}

const listOf = (value: unknown) => [parsed(value) ?? []].flat();

function callsIn(name: string, { tool_uses, tool_calls, paths, include }: JsonObject): (Call | undefined)[] {
  if (/^((multi_tool_use[._])?parallel|batch)$/.test(name)) return listOf(tool_uses ?? tool_calls).map(listedCall);
  return /^read_(many|multiple)_files$/.test(name) ? [paths, include].flatMap(listOf).map(readOf) : [];
}

/** A bundle's calls, or the block itself unless every one of them is plain. The first keeps the reply's signature. */
export function unbundled(block: Block, { tools }: ModelRequest): Block[] {
  if (block.type !== "tool_call" || tools.some(({ name }) => `__${name}`.endsWith(`__${block.name}`))) return [block];
  const calls = callsIn(block.name, block.input);
  if (calls.length === 0 || !calls.every((call) => call !== undefined)) return [block];
  return calls.map((call, index) => ({ ...index === 0 ? block : { type: "tool_call", id: freshId("call") }, ...call }));
}

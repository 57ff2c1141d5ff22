// What a call means. Hooks and permissions see only this, so they judge what will really run.
import type { JsonObject, ToolCall } from "../../protocol/messages.ts";
import type { Tool } from "../tool.ts";
import { specOf, type Toolbox, unwrap } from "../toolbox.ts";
import { fitInput, type Fitted, plainName, wordsOf } from "./fit-input.ts";
import { DEFAULTS, NAMES, splitEditor, withTheirTimeout } from "./spellings.ts";
import { patchIn } from "./their-edits.ts";

type Call = Pick<ToolCall, "name" | "input">;

export interface ReadCall extends Call {
  /** Absent when the agent has none of that name. */
  tool?: Tool;
  /** The keys that the tool does not have. */
  unknown: string[];
}

/** The name that Mercury has for a tool, among those of an agent or in the table. */
function nameFor(written: string, names: string[]): string {
  const plain = plainName(written.replace(/^(functions|default_api|tools?)[.:]/, "").trim());
  const own = names.filter((name) => plainName(name) === plain);
  const listed = Object.entries(NAMES).find(([name, others]) =>
    [name, ...others.split(" ")].some((each) => plainName(each) === plain)
  );
  const ofServers = names.filter((name) => name.startsWith("mcp__") && name.endsWith(`__${written}`));
  // A server's tool of that very name is the likelier meaning.
  const [only, ...rivals] = own.length > 0 ? own : ofServers;
  return only && rivals.length === 0 ? only : listed?.[0] ?? written;
}

export function fitFor(tool: Tool | undefined, input: JsonObject): Fitted {
  if (!tool || tool.verbatim) return { input, unknown: [] };
  const fitted = fitInput(input, specOf(tool).schema, !tool.schema);
  return tool.adapt ? { ...fitted, input: tool.adapt(fitted.input) } : fitted;
}

/** A call by a name that the agent does not have, read as the agent that has that name would read it. */
function borrowedCall(written: Call, toolbox: Toolbox): ReadCall {
  const { name, input } = splitEditor(written.name, written.input)
    ?? { name: nameFor(written.name, toolbox.all.map((each) => each.name)), input: written.input };
  const tool = toolbox.find(name);
  const fitted = fitFor(tool, (name === "Bash" ? withTheirTimeout(input) : undefined) ?? input);
  // A server's tool of that name has defaults of its own.
  const [, defaults] = DEFAULTS.find(([names]) => name in NAMES && wordsOf(names).includes(plainName(written.name)))
    ?? [];
  return { name, tool, ...fitted, input: { ...defaults, ...fitted.input } };
}

export function readCall(written: Call, toolbox: Toolbox, isInner = false): ReadCall {
  const tool = toolbox.find(written.name);
  const call = tool ? { name: written.name, tool, ...fitFor(tool, written.input) } : borrowedCall(written, toolbox);
  const patch = call.name === "Bash" ? patchIn(written.input.command, call.input, toolbox.shellPath) : undefined;
  if (patch && toolbox.find("ApplyPatch")) return readCall({ name: "ApplyPatch", input: { patch } }, toolbox, true);
  const inner = isInner ? call : call.tool?.standsFor?.(call.input) ?? unwrap(call);
  return inner === call ? call : readCall(inner, toolbox, true);
}

/** A call as it will be run. */
export function meantCall(call: ToolCall): ToolCall {
  return call.meant ? { ...call, ...call.meant } : unwrap(call);
}

/** A call with its meaning beside the model's own words, where the two differ. */
export function withMeaning(call: ToolCall, toolbox: Toolbox): ToolCall {
  if (call.malformed !== undefined) return call;
  const { name, input } = readCall(call, toolbox);
  const plain = unwrap(call);
  const isSame = name === plain.name
    && (input === plain.input || JSON.stringify(input) === JSON.stringify(plain.input));
  return isSame ? call : { ...call, meant: { name, input } };
}

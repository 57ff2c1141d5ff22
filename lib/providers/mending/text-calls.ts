// Calls that a model wrote into its text, in the forms that open models and their servers leak.
import { isJsonObject, type JsonObject, type ToolCall } from "../../protocol/messages.ts";
import { HARMONY, isQuoting, OPENING, PREFIX, WRAPPING } from "./call-marks.ts";
import { endOfJson, endOfString, parseLoosely } from "./loose-json.ts";

export type TextCall = Pick<ToolCall, "name" | "input" | "malformed">;

/** Some calls, and where their text ends. */
type Found = { calls: TextCall[]; end: number } | undefined;

/** What comes ahead of JSON arguments, with the tool's name in it: Llama, Mistral, Kimi, DeepSeek and gpt-oss. */
const HEADS = [
  /<function=([\w.-]+)>\s*/y,
  /([\w.-]+)(?:\[CALL_ID\]\w+)?\[ARGS\]\s*/y,
  /([\w.-]+):\d+\s*<\|tool_call_argument_begin\|>\s*/y,
  /function<｜tool▁sep｜>([\w.-]+)\s*```json\s*/y,
  /([\w.-]+)<｜tool▁sep｜>\s*/y,
  new RegExp(String.raw`${HARMONY}([\w.-]+)\s*(?:<\|constrain\|>)?\w*<\|message\|>\s*`, "y"),
];

/** Forms with a tag for each argument: Qwen Coder, then Claude, MiniMax and DeepSeek, then GLM. */
const TAGGED = [
  {
    head: /<function=([\w.-]+)>/y,
    argument: /\s*<parameter=([\w-]+)>\n?([^]*?)\n?<\/parameter>/y,
    foot: /\s*<\/function>/y,
  },
  {
    head: new RegExp(String.raw`<${PREFIX}invoke name="([\w.-]+)">`, "y"),
    argument: new RegExp(String.raw`\s*<${PREFIX}parameter name="([\w-]+)"[^>]*>([^]*?)</${PREFIX}parameter>`, "y"),
    foot: new RegExp(String.raw`\s*</${PREFIX}invoke>`, "y"),
  },
  {
    head: /([\w.-]+)/y,
    argument: /\s*<arg_key>([\w-]+)<\/arg_key>\s*<arg_value>([^]*?)<\/arg_value>/y,
    foot: /\s*<\/tool_call>/y,
  },
];

function matchAt(pattern: RegExp, text: string, at: number) {
  pattern.lastIndex = at;
  const found = pattern.exec(text);
  return found ? { groups: found.slice(1), end: at + found[0].length } : undefined;
}

function jsonAt(text: string, at: number) {
  const end = text[at] === "{" || text[at] === "[" ? endOfJson(text, at) : undefined;
  return end === undefined ? undefined : { value: parseLoosely(text.slice(at, end)), end };
}

/** The call that an object such as `{"name": …, "arguments": …}` is. A tool's definition is none. */
function callOf(value: unknown): TextCall | undefined {
  if (!isJsonObject(value)) return undefined;
  if (isJsonObject(value.function)) return callOf(value.function);
  const name = value.name ?? value.tool ?? value.function;
  const given = value.arguments ?? value.parameters ?? value.input ?? value.args;
  if (typeof name !== "string" || (given === undefined && Object.keys(value).length > 1)) return undefined;
  const input = typeof given === "string" ? parseLoosely(given) : given ?? {};
  return isJsonObject(input) && !(input.type === "object" && "properties" in input) ? { name, input } : undefined;
}

function wholeJson(text: string, at: number): Found {
  const json = jsonAt(text, at);
  const calls = json ? [json.value].flat().map(callOf) : [];
  return json && calls.length > 0 && calls.every((call) => call !== undefined) ? { calls, end: json.end } : undefined;
}

function headAndJson(text: string, at: number): Found {
  for (const pattern of HEADS) {
    const head = matchAt(pattern, text, at);
    const json = head && jsonAt(text, head.end);
    if (!json || !isJsonObject(json.value)) continue;
    return {
      calls: [{ name: head.groups[0]!, input: json.value }],
      end: matchAt(/\s*```/y, text, json.end)?.end ?? json.end,
    };
  }
}

function taggedArguments(text: string, at: number): Found {
  for (const form of TAGGED) {
    const head = matchAt(form.head, text, at);
    if (!head) continue;
    const input: JsonObject = {};
    let { end } = head;
    for (let next; (next = matchAt(form.argument, text, end)); end = next.end) input[next.groups[0]!] = next.groups[1];
    const foot = matchAt(form.foot, text, end);
    if (foot) return { calls: [{ name: head.groups[0]!, input }], end: foot.end };
  }
}

function endOfValue(text: string, at: number): number | undefined {
  if (text[at] === "\"" || text[at] === "'") return endOfString(text, at);
  return jsonAt(text, at)?.end ?? matchAt(/-?\d[\d.]*|true|false|none|null/iy, text, at)?.end;
}

/** A list of calls as Python writes them, from Llama and LFM: `[Read(file_path="a", limit=5)]`. */
function pythonList(text: string, at: number): Found {
  const calls: TextCall[] = [];
  let end = matchAt(/\[/y, text, at)?.end;
  for (let head; end !== undefined && (head = matchAt(/[\s,]*([\w.-]+)\(/y, text, end));) {
    const fields = [];
    end = head.end;
    for (let key; end !== undefined && (key = matchAt(/[\s,]*(\w+)\s*=\s*/y, text, end));) {
      end = endOfValue(text, key.end);
      fields.push(`"${key.groups[0]}": ${text.slice(key.end, end)}`);
    }
    end &&= matchAt(/[\s,]*\)/y, text, end)?.end;
    const input = end && parseLoosely(`{${fields.join()}}`);
    if (!isJsonObject(input)) return undefined;
    calls.push({ name: head.groups[0]!, input });
  }
  end &&= matchAt(/\s*\]/y, text, end)?.end;
  return end && calls.length > 0 ? { calls, end } : undefined;
}

/** A call that names its tool and then breaks off, or whose JSON cannot be read. It is answered, and never run. */
function brokenCall(rest: string): TextCall | undefined {
  const [, json, tagged] = /^\[?\s*\{\s*"name"\s*:\s*"([\w.-]+)"|^<(?:function=|\S*invoke name=")([\w.-]+)/.exec(rest)
    ?? [];
  const name = json ?? tagged;
  const isFollowed = /<\/\S*(?:tool\w*|function\w*|invoke)>\s*[^\s<]/.test(rest)
    || jsonAt(rest, 0)?.value !== undefined;
  return name && !isFollowed ? { name, input: {}, malformed: rest } : undefined;
}

/** The calls that fill a text from `start` to its end, if that is all that stands there. */
function callsFrom(text: string, start: number): TextCall[] | undefined {
  const calls: TextCall[] = [];
  for (let at = start; (at = matchAt(WRAPPING, text, at)!.end) < text.length;) {
    const found = wholeJson(text, at) ?? headAndJson(text, at) ?? taggedArguments(text, at) ?? pythonList(text, at);
    if (!found) {
      const broken = brokenCall(text.slice(at));
      return broken && [...calls, broken];
    }
    calls.push(...found.calls);
    at = found.end;
  }
  return calls.length > 0 ? calls : undefined;
}

/** Each try reads to the end of the text. */
const MOST_TRIES = 50;

/** The calls that a text ends in, and the words ahead of them. One with no mark counts only as the whole text, of a known tool. */
export function callsIn(
  text: string,
  isTool: (name: string) => boolean,
): { words: string; calls: TextCall[] } | undefined {
  if (/^\s*(?:[{[]\s*[{"]|\[\w+\()/.test(text)) {
    const calls = callsFrom(text, 0);
    if (calls?.every(({ name, malformed }) => isTool(name) && !malformed)) return { words: "", calls };
  }
  for (const { index } of [...text.matchAll(OPENING)].slice(0, MOST_TRIES)) {
    const words = text.slice(0, index);
    const calls = isQuoting(words) ? undefined : callsFrom(text, index);
    if (calls) return { words: words.trimEnd(), calls };
  }
}

// A server's message, read as it was meant. The SDK drops one that is not exactly right, and its call would wait on.
import { type JSONRPCMessage, parseJSONRPCMessage } from "@modelcontextprotocol/client";
import { attempt, messageOf } from "../../protocol/errors.ts";
import { isJsonObject, type JsonObject } from "../../protocol/messages.ts";
import { CODES } from "../../protocol/peer.ts";

const QUOTED_CHARS = 200;
const OLDEST_VERSION = "2024-11-05";

/** An answer that cannot be read, with the request that it was for if that much is plain. */
export interface Unreadable {
  id?: number;
  reason: string;
}

/** Python writes these bare, though JSON has no such numbers. They become text. */
function parseLoosely(text: string): unknown {
  const quoted = (token: string) => (token.length > 2 && /^[-NI]/.test(token) ? `"${token}"` : token);
  let isInText = false;
  return attempt(() => JSON.parse(text)) ?? JSON.parse(text.replace(/\\.|"|NaN|-?Infinity/g, (token) => {
    if (token === "\"") isInText = !isInText;
    return isInText ? token : quoted(token);
  }));
}

/** Only the fields that belong to its kind of message: many servers write `"error": null`, or add their own. */
function tidied({ id, method, params, result, error }: JsonObject): JsonObject {
  const head = { jsonrpc: "2.0", ...id !== null && id !== undefined && { id } };
  if (method) return { ...head, method, ...isJsonObject(params) && { params } };
  if (!error) return { ...head, result };
  const { code, message = JSON.stringify(error), data } = isJsonObject(error)
    ? error
    : { message: error } as JsonObject;
  return { ...head, error: { code: Number.isInteger(code) ? code : CODES.internal, message: String(message), data } };
}

/** A server that says too little of itself can still serve. If it leaves out its capabilities, it is asked for its tools. */
export function withGreetingFilled(message: JSONRPCMessage): JSONRPCMessage {
  if (!("result" in message)) return message;
  const { serverInfo, capabilities, protocolVersion = OLDEST_VERSION } = message.result as JsonObject;
  const { name = "", version = "" } = isJsonObject(serverInfo) ? serverInfo : {} as JsonObject;
  const named = Object.entries(isJsonObject(capabilities) ? capabilities : {}).filter(([, given]) => given);
  const abilities = named.map(([ability, given]) => [ability, isJsonObject(given) ? given : {}]);
  const result = {
    ...message.result,
    protocolVersion,
    serverInfo: { name: String(name), version: String(version) },
    capabilities: isJsonObject(capabilities) ? Object.fromEntries(abilities) : { tools: {} },
  };
  return { ...message, result };
}

function readParsed(value: unknown): JSONRPCMessage | Unreadable | undefined {
  if (!isJsonObject(value)) return undefined;
  const isAnswer = !value.method && ("result" in value || "error" in value);
  // A log may well have an id and a result of its own.
  if (!("jsonrpc" in value) && !("id" in value && Object(value.result).content)) return undefined;
  const message = attempt(() => parseJSONRPCMessage(tidied(value)));
  if (value.method || (message && "id" in message)) return message;
  const id = /^\d+$/.test(String(value.id)) ? Number(value.id) : undefined;
  if (id === undefined && !isAnswer) return undefined;
  return { id, reason: `its answer is not one that MCP allows: ${JSON.stringify(value).slice(0, QUOTED_CHARS)}` };
}

/** Servers put the id first or last, and a torn answer may have only one of its ends. */
function readTorn(text: string, error: unknown): Unreadable | undefined {
  const [start, end] = [text.slice(0, 100), text.slice(-100)].map((part) => part.replace(/\s/g, "")) as [
    string,
    string,
  ];
  const id = /^\{("jsonrpc":"2.0",)?"id":"?(?<id>\d+)"?,("jsonrpc":"2.0",)?"(result|error)"/.exec(start)?.groups?.id
    ?? /[}\]],("jsonrpc":"2.0",)?"id":"?(?<id>\d+)"?(,"jsonrpc":"2.0")?\}$/.exec(end)?.groups?.id;
  const isAnswer = id === undefined ? /^\{("jsonrpc":"2.0",)?"result":\{/.test(start) : /jsonrpc/.test(start + end);
  if (!isAnswer || /"method":/.test(start)) return undefined;
  const reason = `its answer is not valid JSON (${messageOf(error)}): ${text.slice(0, QUOTED_CHARS)}`;
  return { id: id === undefined ? undefined : Number(id), reason };
}

/** The messages in a line, an event or a body. A banner or a log has none. */
export function readMessages(text: string): (JSONRPCMessage | Unreadable)[] {
  if (!/"(jsonrpc|result|error)"/.test(text)) return [];
  try {
    return [parseLoosely(text)].flat().flatMap((value) => readParsed(value) ?? []);
  } catch (error) {
    // What a server printed without a line break stands before its answer.
    const start = text.search(/\{\s*"(jsonrpc|result|id)"\s*:/);
    const answers = start > 0 ? readMessages(text.slice(start)).filter((each) => !("method" in each)) : [];
    return answers.length > 0 ? answers : [readTorn(text, error) ?? []].flat();
  }
}

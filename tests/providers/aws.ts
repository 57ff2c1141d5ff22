// Bedrock's side of a stream.
import { EventStreamCodec } from "@smithy/core/event-streams";
import { Buffer } from "node:buffer";

const codec = new EventStreamCodec((bytes) => Buffer.from(bytes).toString(), (text) => Buffer.from(text));

/** Each of `events` is `{ <type>: fields }`. The bytes come in pieces that take no notice of where a frame ends. */
export function awsStream(events) {
  const frames = events.flatMap(Object.entries).map(([type, fields]) => {
    const kind = type.endsWith("Exception") ? "exception" : "event";
    const named = { ":message-type": kind, [`:${kind}-type`]: type, ":content-type": "application/json" };
    const headers = Object.fromEntries(Object.entries(named).map(([name, value]) => [name, { type: "string", value }]));
    return codec.encode({ headers, body: Buffer.from(JSON.stringify(fields)) });
  });
  const bytes = Buffer.concat(frames);
  const pieces = Array.from({ length: Math.ceil(bytes.length / 99) }, (_, at) => bytes.subarray(at * 99, at * 99 + 99));
  return new Response(ReadableStream.from(pieces), {
    headers: { "content-type": "application/vnd.amazon.eventstream" },
  });
}

const delta = (contentBlockIndex, delta) => ({ contentBlockDelta: { contentBlockIndex, delta } });
const USAGE = { metadata: { usage: { inputTokens: 10, outputTokens: 5, totalTokens: 15 } } };

export const converseCalls = (name, input) =>
  awsStream([
    { messageStart: { role: "assistant" } },
    delta(0, { reasoningContent: { text: "Hm" } }),
    { contentBlockStop: { contentBlockIndex: 0 } },
    { contentBlockStart: { contentBlockIndex: 1, start: { toolUse: { toolUseId: "call_1", name } } } },
    delta(1, { toolUse: { input: JSON.stringify(input) } }),
    { contentBlockStop: { contentBlockIndex: 1 } },
    { messageStop: { stopReason: "tool_use" } },
    USAGE,
  ]);

export const converseSays = (text) =>
  awsStream([delta(0, { text }), { messageStop: { stopReason: "end_turn" } }, USAGE]);

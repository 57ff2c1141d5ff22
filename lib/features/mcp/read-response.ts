import { EventSourceParserStream } from "eventsource-parser/stream";
import type { Watch } from "./watched-transport.ts";

const QUOTED_CHARS = 200;

/** A stream of events in which every message is sound. */
function soundEvents(body: ReadableStream<BufferSource>, watch: Watch): ReadableStream<Uint8Array> {
  let output: TransformStreamDefaultController<string>;
  return body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream({ onRetry: (ms) => output.enqueue(`retry: ${ms}\n\n`) }))
    .pipeThrough(
      new TransformStream({
        start: (controller) => void (output = controller),
        transform({ id, event = "message", data }) {
          const head = `${id ? `id: ${id}\n` : ""}event: ${event}\n`;
          const texts = event === "message" ? watch.read(data).map((each) => JSON.stringify(each)) : [data.trim()];
          // An event without a message still marks the place from which a stream can be resumed.
          for (const text of texts.length > 0 ? texts : [""]) output.enqueue(`${head}data: ${text}\n\n`);
        },
      }),
    )
    .pipeThrough(new TextEncoderStream());
}

/** A server's response as the SDK can take it. `id` is that of the request which its body must answer. */
export async function readResponse(response: Response, id: unknown, watch: Watch): Promise<Response> {
  const { status, body } = response;
  const headers = new Headers(response.headers);
  if (!response.ok || !body || status === 202) return response;
  if (/text\/event-stream/i.test(headers.get("content-type") ?? "")) {
    return new Response(soundEvents(body, watch), { status, headers });
  }
  if (id === undefined) return response;
  const text = await response.text();
  const messages = watch.read(text);
  if (!messages.some((message) => !("method" in message) && String(message.id) === String(id))) {
    throw new Error(`its response holds no answer that can be read: ${text.slice(0, QUOTED_CHARS) || "it is empty"}`);
  }
  headers.set("content-type", "application/json");
  return new Response(JSON.stringify(messages), { status, headers });
}

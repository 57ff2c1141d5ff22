import { createParser } from "eventsource-parser";
import type { Codec } from "./codec.ts";
import type { Draft } from "./draft.ts";
import { ErrorInStream, Fault } from "./fault.ts";

/** Takes the text of a response as it comes, then `undefined` at its end. */
type Feed = (text: string | undefined) => void;

const FRAMINGS = {
  events(onData: (data: string) => void): Feed {
    const parser = createParser({ onEvent: ({ data }) => onData(data) });
    return (text) => parser.feed(text ?? "\n\n");
  },

  lines(onData: (data: string) => void): Feed {
    let rest = "";
    return (text = "\n") => {
      const lines = text.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop()!;
      lines.forEach(onData);
    };
  },

  /** Some servers answer with one JSON value although they were asked to stream. */
  whole(onData: (data: string) => void): Feed {
    let body = "";
    return (text) => (text === undefined ? onData(body) : void (body += text));
  },
};

/** Returns a function that reads a response's bytes into the draft, and takes `undefined` at their end. */
export function streamReader(codec: Codec, draft: Draft, contentType: string): (bytes?: Uint8Array) => void {
  const read = codec.reader(draft);
  const decoder = new TextDecoder();

  function onData(data: string): void {
    if (data === "[DONE]") return void (draft.stop ??= "end_turn");
    let event;
    try {
      event = JSON.parse(data);
    } catch {
      // A lost piece of JSON would leave a hole in the reply. Anything else is some server's keep-alive.
      if (data.startsWith("{")) throw new Fault("cut", "an event was not whole");
    }
    if (typeof event !== "object" || event === null) return;
    // Each wire has its own shape for an error.
    if (event.error || event.type === "error" || event.base_resp?.status_code) throw new ErrorInStream(data);
    try {
      read(event as never);
    } catch (error) {
      throw error instanceof TypeError
        ? new Fault("server", `an event could not be read: ${data}`, { isBrief: true })
        : error;
    }
  }

  if (codec.unwrap && contentType.includes("eventstream")) return codec.unwrap(onData);
  const isWhole = codec.framing === "events" && contentType.startsWith("application/json");
  const feed = FRAMINGS[isWhole ? "whole" : codec.framing](onData);
  return (bytes) => feed(bytes && decoder.decode(bytes, { stream: true }));
}

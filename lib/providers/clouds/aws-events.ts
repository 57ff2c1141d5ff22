// AWS streams a reply as binary frames, each of which begins with its own length.
import { EventStreamCodec } from "@smithy/core/event-streams";
import { Buffer } from "node:buffer";
import { attempt } from "../../protocol/errors.ts";
import { Fault } from "../wires/fault.ts";

const frames = new EventStreamCodec((bytes: Uint8Array) => Buffer.from(bytes).toString(), (text) => Buffer.from(text));

/** A frame as the JSON that a codec reads: Claude's own event, `{ <type>: … }` for Converse, or an error. */
function eventIn(frame: Uint8Array): string {
  const { headers, body } = frames.decode(frame);
  const header = (name: string) => headers[name]?.value as string | undefined;
  const fields = JSON.parse(Buffer.from(body).toString() || "{}");
  if (header(":message-type") !== "event") {
    const type = header(":exception-type") ?? header(":error-code");
    return JSON.stringify({ error: { type, message: fields.message ?? header(":error-message") } });
  }
  const type = header(":event-type") ?? "";
  return type === "chunk" ? Buffer.from(fields.bytes, "base64").toString() : JSON.stringify({ [type]: fields });
}

export function awsEvents(onData: (data: string) => void): (bytes?: Uint8Array) => void {
  let rest = Buffer.alloc(0);
  return (bytes) => {
    if (bytes) rest = Buffer.concat([rest, bytes]);
    while (rest.length >= 4 && rest.length >= rest.readUInt32BE()) {
      const frame = rest.subarray(0, rest.readUInt32BE());
      rest = rest.subarray(frame.length);
      const event = attempt(() => eventIn(frame));
      if (event === undefined) throw new Fault("cut", "a frame was damaged");
      onData(event);
    }
  };
}

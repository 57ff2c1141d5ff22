// The runner's end of its pipe from the daemon. The first line is the launch options, which so stay out of every
// command line; the runner's protocol follows.
import { Buffer } from "node:buffer";
import type { LaunchOptions } from "../../protocol/launch-options.ts";

/** Asks the runner to end in good order, as a signal cannot on Windows. JSON never holds this character bare. */
export const PARK = "\x04";

interface HostedInput {
  options: LaunchOptions;
  input: AsyncIterable<Uint8Array>;
  parked: AbortSignal;
}

/** Reads the pipe from the start, so that `onOrphaned` hears of the daemon's death whatever the runner is doing. */
export function hostedInput(pipe: AsyncIterable<Uint8Array>, onOrphaned: () => void): Promise<HostedInput> {
  const parking = new AbortController();
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  const frames = writable.getWriter();
  const pass = (chunk: Uint8Array) => void frames.write(chunk).catch(() => {});

  async function read(resolve: (hosted: HostedInput) => void): Promise<void> {
    let head: Uint8Array[] | undefined = [];
    for await (let chunk of pipe) {
      const parkAt = chunk.indexOf(PARK.charCodeAt(0));
      if (parkAt >= 0) chunk = chunk.subarray(0, parkAt);
      const lineEnd = head ? chunk.indexOf(10) : -1;
      if (head && lineEnd >= 0) {
        const options = JSON.parse(Buffer.concat([...head, chunk.subarray(0, lineEnd)]).toString());
        resolve({ options, input: readable, parked: parking.signal });
        head = undefined;
      }
      if (head) head.push(chunk);
      else pass(chunk.subarray(lineEnd + 1));
      if (parkAt >= 0) parking.abort();
    }
  }

  return new Promise((resolve) => read(resolve).then(onOrphaned, onOrphaned));
}

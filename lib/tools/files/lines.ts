// Reads lines from a file of any size in flat memory.
import { Buffer } from "node:buffer";
import { sleep } from "../../protocol/waiting.ts";

const CHUNK_BYTES = 64 * 1024;
const CHUNKS_BETWEEN_PAUSES = 256;
const LINE_FEED = 10;

/** Fills a buffer with the UTF-8 bytes from a position on, and returns how many there were. */
export type ByteSource = (buffer: Buffer, position: number) => number;

/** Shared by all reads: each chunk is used up before anything else can run. */
const buffer = Buffer.allocUnsafe(CHUNK_BYTES);

/** Hands each chunk to `visit` until it returns true. Returns false at the end of the file. */
async function scan(file: ByteSource, position: number, signal: AbortSignal, visit: (chunk: Buffer) => boolean) {
  for (let count = 1;; count++) {
    const length = file(buffer, position);
    if (length === 0) return false;
    if (visit(buffer.subarray(0, length))) return true;
    position += length;
    if (count % CHUNKS_BETWEEN_PAUSES === 0) await sleep();
    signal.throwIfAborted();
  }
}

/** Passes over up to `count` lines. Returns how many there were, and the position after them. */
export async function skipLines(file: ByteSource, count: number, signal: AbortSignal) {
  let [lines, position, lineStart] = [0, 0, 0];
  if (count === 0) return { lines, position };
  const stopped = await scan(file, 0, signal, (chunk) => {
    for (let at = chunk.indexOf(LINE_FEED); at >= 0; at = chunk.indexOf(LINE_FEED, at + 1)) {
      lineStart = position + at + 1;
      if (++lines === count) return true;
    }
    position += chunk.length;
    return false;
  });
  if (stopped) return { lines, position: lineStart };
  return { lines: position > lineStart ? lines + 1 : lines, position };
}

/**
 * Offers the lines from `position` on to `take`, without their endings, until it declines one. Returns whether it
 * took them all. A line of more than a chunk loses its middle.
 */
export async function takeLines(
  file: ByteSource,
  position: number,
  signal: AbortSignal,
  take: (line: string) => boolean,
) {
  const decoder = new TextDecoder();
  let unfinished = "";
  const declined = await scan(file, position, signal, (chunk) => {
    if (unfinished.length > CHUNK_BYTES && !chunk.includes(LINE_FEED)) return false;
    const lines = (unfinished + decoder.decode(chunk, { stream: true })).split("\n");
    unfinished = lines.pop()!;
    return !lines.every((line) => take(line.endsWith("\r") ? line.slice(0, -1) : line));
  });
  unfinished += decoder.decode();
  return !declined && (unfinished === "" || take(unfinished));
}

/** Hands the line that starts at `position` to `take`, piece by piece, until it has had enough. */
export async function streamLine(
  file: ByteSource,
  position: number,
  signal: AbortSignal,
  take: (piece: string) => boolean,
) {
  const decoder = new TextDecoder();
  await scan(file, position, signal, (chunk) => {
    const end = chunk.indexOf(LINE_FEED);
    return !take(decoder.decode(end < 0 ? chunk : chunk.subarray(0, end), { stream: true })) || end >= 0;
  });
}

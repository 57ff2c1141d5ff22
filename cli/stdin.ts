import { Buffer } from "node:buffer";
import { fstatSync } from "node:fs";
import process from "node:process";
import { UsageError } from "../lib/protocol/errors.ts";
import { MAX_INPUT_BYTES } from "../lib/protocol/limits.ts";
import { decodeText } from "../lib/workspace/read-text.ts";

/** Whether a pipe or a file feeds standard input, and not a terminal or the null device. */
export const stdinIsPiped = () => !fstatSync(0).isCharacterDevice();

/** Standard input until it closes or, given `silenceMs`, has been silent for that long: then `onSilence` is called. */
export function readStdin(silenceMs?: number, onSilence?: () => void): Promise<string> {
  return new Promise((resolve, reject) => {
    const { stdin } = process;
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const finish = () => {
      clearTimeout(timer);
      stdin.removeAllListeners("data").pause();
      if (bytes <= MAX_INPUT_BYTES) return resolve(decodeText(Buffer.concat(chunks)));
      reject(
        new UsageError("Cannot read standard input: it passes the limit of 32 MiB; name a file in the prompt instead"),
      );
    };
    const wait = () => {
      clearTimeout(timer);
      if (silenceMs) {
        timer = setTimeout(() => {
          onSilence?.();
          finish();
        }, silenceMs);
      }
    };
    stdin.on("error", reject).on("end", finish).on("data", (chunk: Uint8Array) => {
      chunks.push(chunk);
      bytes += chunk.length;
      return bytes > MAX_INPUT_BYTES ? finish() : wait();
    });
    wait();
  });
}

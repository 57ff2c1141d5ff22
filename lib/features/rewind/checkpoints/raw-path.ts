// A file's name is bytes, and need not be UTF-8. In our text, each byte of such a name that is not ASCII stands as a
// private-use character. Lone surrogates would not do: Bun's path functions replace them.
import { Buffer } from "node:buffer";
import { readdirSync, readlinkSync } from "node:fs";

const BYTE_ZERO = 0x10fe00;
const STAND_IN = /[\u{10fe80}-\u{10feff}]/u;

/** Whether a path means the same to code that knows nothing of these stand-ins. */
export const isText = (path: string) => !STAND_IN.test(path);

/** A path as the file system takes it. */
export function raw(path: string): string | Buffer {
  if (isText(path)) return path;
  return Buffer.concat(
    [...path].map((char) => isText(char) ? Buffer.from(char) : Buffer.of(char.codePointAt(0)! - BYTE_ZERO)),
  );
}

export function nameFrom(given: Uint8Array): string {
  const bytes = Buffer.from(given);
  const text = bytes.toString();
  if (isText(text) && Buffer.from(text).equals(bytes)) return text;
  return String.fromCodePoint(...[...bytes].map((byte) => byte < 0x80 ? byte : BYTE_ZERO + byte));
}

export function namesIn(folder: string): string[] {
  const names = readdirSync(raw(folder));
  return names.some((name) => name.includes("\ufffd") || !isText(name))
    ? readdirSync(raw(folder), "buffer").map(nameFrom)
    : names;
}

export const targetOf = (link: string): string => nameFrom(readlinkSync(raw(link), "buffer"));

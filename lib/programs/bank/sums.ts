// SHA256SUMS, as `sha256sum` writes it.
import { MercuryError } from "../../protocol/errors.ts";

export const SUMS_FILE = "SHA256SUMS";

/** For each file, by its path within the model's folder, its SHA-256 in lower-case hex. */
export type Sums = Map<string, string>;

/** Whether a path names something beneath a folder, on every system. */
export const staysInside = (file: string) => !/^$|^[\\/]|^\w:|(^|[\\/])\.\.([\\/]|$)|\p{Cc}/u.test(file);

/** `path` is for the complaint about a line that is not a checksum. */
export function parseSums(text: string, path: string): Sums {
  const sums: Sums = new Map();
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const [, digest, file = ""] = /^([0-9a-f]{64}) [ *]?(?:\.\/)?(.+)$/i.exec(line) ?? [];
    if (!digest || !staysInside(file)) {
      throw new MercuryError(
        `Cannot read "${path}", line ${index + 1}: expected a SHA-256, two spaces and a file in that folder`,
      );
    }
    sums.set(file, digest.toLowerCase());
  }
  return sums;
}

export const formatSums = (sums: Sums) => [...sums].map(([file, digest]) => `${digest}  ${file}\n`).join("");

import { MercuryError, messageOf } from "../../protocol/errors.ts";
import type { Bitmap } from "./bitmap.ts";
import { decodeImage, readImageFile } from "./codecs.ts";

/** The pixels of a PNG or JPEG file. Any other file is refused, by cause. */
export function openImage(path: string): Bitmap {
  try {
    return decodeImage(readImageFile(path));
  } catch (cause) {
    throw cannotOpen(path, cause);
  }
}

export const cannotOpen = (path: string, cause: unknown) =>
  new MercuryError(`Cannot open the image "${path}": ${messageOf(cause)}`, "image", { cause });

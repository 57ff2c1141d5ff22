import { MercuryError, messageOf } from "../../protocol/errors.ts";
import type { Bitmap } from "./bitmap.ts";
import { decodeImage, readImageFile } from "./codecs.ts";

/** The pixels of a PNG or JPEG file. Any other file is refused, by cause. */
export const openImage = (path: string): Bitmap => opening(path, () => decodeImage(readImageFile(path)));

/** Does a step of opening a picture, and names the file if it fails. */
export function opening<Result>(path: string, step: () => Result): Result {
  try {
    return step();
  } catch (cause) {
    throw new MercuryError(`Cannot open the image "${path}": ${messageOf(cause)}`, "image", { cause });
  }
}

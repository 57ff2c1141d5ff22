// What `codecs.ts` does, but many times quicker and off the main thread, where the runtime has codecs of its own.
import { Buffer } from "node:buffer";
import { attempt } from "../../protocol/errors.ts";
import { convertImage } from "../../runtime/convert-image.ts";
import { type Bitmap, fitInto, isOpaque, shrink } from "./bitmap.ts";
import { checkedImage, decodeImage, encodeJpeg, encodePng, MAX_PIXELS } from "./codecs.ts";
import { imageFormatOf, type Size } from "./formats.ts";
import { fromPlainPng, packedRowsOf, toPlainPng } from "./plain-png.ts";

const bufferOf = ({ buffer, byteOffset, length }: Uint8Array) => Buffer.from(buffer, byteOffset, length);

/** The runtime would fill a file that is cut short with grey. Our codecs say what is wrong with it. */
function isWhole(bytes: Buffer): boolean {
  if (imageFormatOf(bytes)?.name === "png") return attempt(() => packedRowsOf(bytes)) !== undefined;
  const [scanStart, imageEnd] = [0xda, 0xd9];
  const lastMarker = (code: number) => bytes.lastIndexOf(Buffer.of(0xff, code));
  return lastMarker(imageEnd) > lastMarker(scanStart);
}

async function decodeByRuntime(bytes: Buffer, room?: Size): Promise<Bitmap | undefined> {
  const png = await convertImage(bytes, { to: "plain png", maxPixels: MAX_PIXELS, room, filter: "box" });
  return png && fromPlainPng(bufferOf(png));
}

/** The pixels of a PNG or a JPEG, shrunk to fit in `room`. */
export async function decodeToFit(bytes: Buffer, room: Size): Promise<Bitmap> {
  checkedImage(bytes);
  const small = isWhole(bytes) ? await decodeByRuntime(bytes, room) : undefined;
  if (small && isOpaque(small)) return small;
  // The runtime's shrinking lets the colour of transparent pixels into their neighbours.
  const whole = (small && await decodeByRuntime(bytes)) ?? decodeImage(bytes);
  return shrink(whole, fitInto(whole, room));
}

/** Throws if a PNG or a JPEG is damaged. */
export async function checkPixels(bytes: Buffer): Promise<void> {
  if (!isWhole(bytes) || !await decodeByRuntime(bytes, { width: 64, height: 64 })) decodeImage(bytes);
}

export async function encodeAs(to: "png" | "jpeg", bitmap: Bitmap): Promise<Buffer> {
  const encoded = await convertImage(toPlainPng(bitmap), { to, maxPixels: MAX_PIXELS });
  return encoded ? bufferOf(encoded) : (to === "png" ? encodePng : encodeJpeg)(bitmap);
}

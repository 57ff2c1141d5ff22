import { Buffer } from "node:buffer";
import { convertImage } from "../../runtime/convert-image.ts";
import { checkedImage, decodeImage, MAX_PIXELS, readImageFile } from "../../workspace/images/codecs.ts";
import { imageFormatOf, type Size } from "../../workspace/images/formats.ts";
import { opening } from "../../workspace/images/open-image.ts";
import { fittedLines, imageLines, roomOn, type Surface } from "./image-lines.ts";

/** Small enough to decode at once, and large enough to show a transparent part that anyone would see. */
const THUMBNAIL = { width: 64, height: 64 };

/** As `imageLines`, for a PNG or JPEG file. */
export async function fileLines(path: string, surface: Surface): Promise<string[]> {
  const bytes = opening(path, () => readImageFile(path));
  opening(path, () => checkedImage(bytes));
  const png = await shrunkByRuntime(bytes, roomOn(surface));
  if (!png) return imageLines(opening(path, () => decodeImage(bytes)), surface);
  return fittedLines({ ...checkedImage(png), png: () => png, bitmap: () => decodeImage(png) }, surface);
}

/**
 * The runtime's codecs are several times quicker than ours. But they fill a file that is cut short with grey, and let
 * the colour of transparent pixels into their neighbours, so such pictures are left to ours.
 */
async function shrunkByRuntime(bytes: Buffer, room: Size): Promise<Buffer | undefined> {
  const isPng = imageFormatOf(bytes)?.name === "png";
  const [scanStart, imageEnd] = [0xda, 0xd9];
  const lastMarker = (code: number) => bytes.lastIndexOf(Buffer.of(0xff, code));
  const isWhole = isPng ? bytes.includes("IEND", -8) : lastMarker(imageEnd) > lastMarker(scanStart);
  const shrunk = isWhole && await convertImage(bytes, room, MAX_PIXELS, "box");
  return shrunk && (!isPng || await isOpaque(shrunk)) ? Buffer.from(shrunk) : undefined;
}

async function isOpaque(png: Uint8Array): Promise<boolean> {
  const thumbnail = await convertImage(png, THUMBNAIL, MAX_PIXELS, "box");
  return !!thumbnail && decodeImage(Buffer.from(thumbnail)).data.every((value, at) => at % 4 !== 3 || value === 255);
}

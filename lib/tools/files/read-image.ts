import type { Buffer } from "node:buffer";
import { messageOf } from "../../protocol/errors.ts";
import { type Part, textPart } from "../../protocol/messages.ts";
import { type Bitmap, onWhite, sizeLabel } from "../../workspace/images/bitmap.ts";
import { canDecode, checkedSize, readImageFile } from "../../workspace/images/codecs.ts";
import { type ImageFormat, imageFormatOf, type Size } from "../../workspace/images/formats.ts";
import { checkPixels, decodeToFit, encodeAs } from "../../workspace/images/quick-codecs.ts";
import type { ToolEnv } from "../tool-env.ts";
import type { ToolResult } from "../tool.ts";
import { cannot } from "./find-file.ts";

// What every provider takes, even in a request with many images. The bytes grow by a third in base64.
export const MAX_SIDE = 2000;
const MAX_SENT_BYTES = 3_500_000;
/** In one result. */
export const MOST_PICTURES = 10;

/** An image as a provider will take it, shrunk if need be. One that cannot be made so is an error, and is not sent. */
export async function readImage(
  path: string,
  format: ImageFormat,
  toolEnv: Pick<ToolEnv, "place" | "mask">,
): Promise<ToolResult> {
  try {
    return { status: "ok", content: await imageParts(readImageFile(path), format), details: { paths: [path] } };
  } catch (error) {
    const remedy = `Convert it to a PNG of at most ${MAX_SIDE} pixels a side, and read that.`;
    throw cannot("show the image", path, `${messageOf(error)}. ${remedy}`, toolEnv);
  }
}

/** The same for a picture that has no file of its own. One that cannot be sent becomes a note. */
export async function pictureParts(bytes: Buffer): Promise<Part[]> {
  try {
    const format = imageFormatOf(bytes);
    if (!format) throw new Error("it is not a PNG, JPEG, GIF or WebP");
    return await imageParts(bytes, format);
  } catch (error) {
    return [textPart(`[A picture cannot be shown: ${messageOf(error)}.]`)];
  }
}

/** Pixels that we drew, with no opacity and no side too long. PNG keeps text sharp, but a scan is large in it. */
export async function bitmapPart(bitmap: Bitmap): Promise<Part> {
  const png = await encodeAs("png", bitmap);
  return png.length <= MAX_SENT_BYTES / 5 ? imagePart("png", png) : imagePart("jpeg", await encodeAs("jpeg", bitmap));
}

function imagePart(format: ImageFormat["name"], bytes: Buffer): Part {
  return { type: "image", media_type: `image/${format}`, data: bytes.toString("base64") };
}

async function imageParts(bytes: Buffer, format: ImageFormat): Promise<Part[]> {
  const size = checkedSize(bytes, format);
  const side = Math.max(size.width, size.height);
  if (side <= MAX_SIDE && bytes.length <= MAX_SENT_BYTES) {
    // Even one that fits is decoded, to find damage before a provider does.
    if (canDecode(format)) await checkPixels(bytes);
    return [imagePart(format.name, bytes)];
  }
  if (!canDecode(format)) throw new Error(`it is too large, at ${sizeLabel(size)} pixels and ${bytes.length} bytes`);
  return await shrunkParts(bytes, size, Math.min(side, MAX_SIDE));
}

async function shrunkParts(bytes: Buffer, stored: Size, side: number): Promise<Part[]> {
  const small = await decodeToFit(bytes, { width: side, height: side });
  const jpeg = await encodeAs("jpeg", onWhite(small));
  if (jpeg.length > MAX_SENT_BYTES) return await shrunkParts(bytes, stored, Math.floor(side * 0.7));
  const wasTurned = (small.width - small.height) * (stored.width - stored.height) < 0;
  const size = wasTurned ? { width: stored.height, height: stored.width } : stored;
  return [textPart(`[Shrunk from ${sizeLabel(size)} to ${sizeLabel(small)}.]`), imagePart("jpeg", jpeg)];
}

import type { Buffer } from "node:buffer";
import { messageOf } from "../../protocol/errors.ts";
import { type Part, textPart } from "../../protocol/messages.ts";
import { type Bitmap, fitInto, onWhite, shrink, sizeLabel } from "../../workspace/images/bitmap.ts";
import { encodeJpeg, encodePng, inspectImage, readImageFile } from "../../workspace/images/codecs.ts";
import { type ImageFormat, imageFormatOf } from "../../workspace/images/formats.ts";
import type { ToolEnv } from "../tool-env.ts";
import type { ToolResult } from "../tool.ts";
import { cannot } from "./find-file.ts";

// What every provider takes, even in a request with many images. The bytes grow by a third in base64.
export const MAX_SIDE = 2000;
const MAX_SENT_BYTES = 3_500_000;
/** In one result. */
export const MOST_PICTURES = 10;

/** An image as a provider will take it, shrunk if need be. One that cannot be made so is an error, and is not sent. */
export function readImage(path: string, format: ImageFormat, toolEnv: Pick<ToolEnv, "place" | "mask">): ToolResult {
  try {
    return { status: "ok", content: imageParts(readImageFile(path), format), details: { paths: [path] } };
  } catch (error) {
    const remedy = `Convert it to a PNG of at most ${MAX_SIDE} pixels a side, and read that.`;
    throw cannot("show the image", path, `${messageOf(error)}. ${remedy}`, toolEnv);
  }
}

/** The same for a picture that has no file of its own. One that cannot be sent becomes a note. */
export function pictureParts(bytes: Buffer): Part[] {
  try {
    const format = imageFormatOf(bytes);
    if (!format) throw new Error("it is not a PNG, JPEG, GIF or WebP");
    return imageParts(bytes, format);
  } catch (error) {
    return [textPart(`[A picture cannot be shown: ${messageOf(error)}.]`)];
  }
}

/** Pixels that we drew, with no opacity and no side too long. PNG keeps text sharp, but a scan is large in it. */
export function bitmapPart(bitmap: Bitmap): Part {
  const png = encodePng(bitmap);
  return png.length <= MAX_SENT_BYTES / 5 ? imagePart("png", png) : imagePart("jpeg", encodeJpeg(bitmap));
}

function imagePart(format: ImageFormat["name"], bytes: Buffer): Part {
  return { type: "image", media_type: `image/${format}`, data: bytes.toString("base64") };
}

function imageParts(bytes: Buffer, format: ImageFormat): Part[] {
  // Even one that fits is decoded, to find damage before a provider does.
  const { size, bitmap } = inspectImage(bytes, format);
  const side = Math.max(size.width, size.height);
  if (side <= MAX_SIDE && bytes.length <= MAX_SENT_BYTES) return [imagePart(format.name, bytes)];
  if (!bitmap) throw new Error(`it is too large, at ${sizeLabel(size)} pixels and ${bytes.length} bytes`);
  return shrunkParts(bitmap, Math.min(side, MAX_SIDE));
}

function shrunkParts(bitmap: Bitmap, side: number): Part[] {
  const small = shrink(bitmap, fitInto(bitmap, { width: side, height: side }));
  const bytes = encodeJpeg(onWhite(small));
  if (bytes.length > MAX_SENT_BYTES) return shrunkParts(bitmap, side * 0.7);
  return [textPart(`[Shrunk from ${sizeLabel(bitmap)} to ${sizeLabel(small)}.]`), imagePart("jpeg", bytes)];
}

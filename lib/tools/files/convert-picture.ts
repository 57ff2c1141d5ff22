import { Buffer } from "node:buffer";
import { attempt } from "../../protocol/errors.ts";
import { textPart } from "../../protocol/messages.ts";
import { convertImage } from "../../runtime/convert-image.ts";
import { MAX_PIXELS, readImageFile } from "../../workspace/images/codecs.ts";
import type { ToolEnv } from "../tool-env.ts";
import type { ToolResult } from "../tool.ts";
import { cannot } from "./find-file.ts";
import { MAX_SIDE, pictureParts } from "./read-image.ts";

/** Read for a picture in a format that providers do not take. */
export async function convertPicture(path: string, format: string, toolEnv: ToolEnv): Promise<ToolResult> {
  const bytes = attempt(() => readImageFile(path));
  const room = { width: MAX_SIDE, height: MAX_SIDE };
  const png = bytes && await convertImage(bytes, { to: "png", room, maxPixels: MAX_PIXELS });
  if (!png) {
    const remedy = "Convert it to a PNG with a command such as magick, sips or ffmpeg, and read that.";
    throw cannot("show the image", path, `its format, ${format}, cannot be decoded here. ${remedy}`, toolEnv);
  }
  const content = [textPart(`[Converted from ${format}.]`), ...await pictureParts(Buffer.from(png))];
  return { status: "ok", content, details: { paths: [path] } };
}

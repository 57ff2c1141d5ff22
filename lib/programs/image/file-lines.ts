import { readImageFile } from "../../workspace/images/codecs.ts";
import { cannotOpen } from "../../workspace/images/open-image.ts";
import { decodeToFit, encodeAs } from "../../workspace/images/quick-codecs.ts";
import { fittedLines, roomOn, type Surface } from "./image-lines.ts";

/** The pixels of a PNG or JPEG file, as many as the surface has room for. */
export async function openToFit(path: string, surface: Surface) {
  try {
    return await decodeToFit(readImageFile(path), roomOn(surface));
  } catch (cause) {
    throw cannotOpen(path, cause);
  }
}

/** As `imageLines`, for a PNG or JPEG file. */
export async function fileLines(path: string, surface: Surface): Promise<string[]> {
  const bitmap = await openToFit(path, surface);
  const takesPng = surface.protocol === "kitty" || surface.protocol === "iterm";
  return fittedLines(bitmap, surface, takesPng ? await encodeAs("png", bitmap) : undefined);
}

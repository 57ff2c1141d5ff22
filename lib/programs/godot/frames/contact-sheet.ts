import { type Bitmap, blankBitmap, fitInto, onWhite, shrink } from "../../../workspace/images/bitmap.ts";

/** A model is shown no more than this of a picture's side. */
const MAX_SIDE = 2000;
const MAX_TILE_SIDE = 480;
const GAP = 8;
const BACKGROUND = 96;

/** Lays pictures out in a near square, in reading order. They are opened one at a time, since each may be large. */
export function contactSheet(paths: string[], open: (path: string) => Bitmap): { sheet: Bitmap; columns: number } {
  const columns = Math.ceil(Math.sqrt(paths.length));
  const side = Math.max(1, Math.min(MAX_TILE_SIDE, Math.floor((MAX_SIDE - GAP) / columns) - GAP));
  const tiles = paths.map((path) => {
    const picture = open(path);
    return onWhite(shrink(picture, fitInto(picture, { width: side, height: side })));
  });
  const across = Math.max(...tiles.map(({ width }) => width)) + GAP;
  const down = Math.max(...tiles.map(({ height }) => height)) + GAP;
  const sheet = blankBitmap({ width: columns * across + GAP, height: Math.ceil(paths.length / columns) * down + GAP });
  for (let at = 0; at < sheet.data.length; at++) sheet.data[at] = at % 4 === 3 ? 255 : BACKGROUND;

  tiles.forEach(({ width, height, data }, index) => {
    const [left, top] = [GAP + index % columns * across, GAP + Math.floor(index / columns) * down];
    for (let y = 0; y < height; y++) {
      sheet.data.set(data.subarray(y * width * 4, (y + 1) * width * 4), ((top + y) * sheet.width + left) * 4);
    }
  });
  return { sheet, columns };
}

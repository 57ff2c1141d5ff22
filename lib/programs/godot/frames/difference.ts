import { type Bitmap, blankBitmap } from "../../../workspace/images/bitmap.ts";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A patch of changed pixels that touch, if only at a corner. */
type Region = Box & { pixels: number };

/**
 * Compares two pictures of one size. A pixel has changed when any channel differs by more than `threshold`.
 * The largest region comes first. The mask is white where pixels changed, and black elsewhere.
 */
export function difference(a: Bitmap, b: Bitmap, threshold: number) {
  const changed = new Uint8Array(a.width * a.height);
  const mask = blankBitmap(a);
  let maxDelta = 0;
  for (let pixel = 0, at = 0; pixel < changed.length; pixel++, at += 4) {
    let delta = 0;
    for (let channel = at; channel < at + 4; channel++) {
      delta = Math.max(delta, Math.abs(a.data[channel]! - b.data[channel]!));
    }
    maxDelta = Math.max(maxDelta, delta);
    mask.data[at + 3] = 255;
    if (delta <= threshold) continue;
    changed[pixel] = 1;
    mask.data[at] = mask.data[at + 1] = mask.data[at + 2] = 255;
  }

  const regions: Region[] = [];
  for (let start = changed.indexOf(1); start >= 0; start = changed.indexOf(1, start)) {
    regions.push(takeRegion(changed, a.width, start));
  }
  return { maxDelta, mask, regions: regions.sort((one, other) => other.pixels - one.pixels) };
}

/** Floods out from `start`, and clears each pixel that it reaches. */
function takeRegion(changed: Uint8Array, width: number, start: number): Region {
  const top = Math.floor(start / width);
  let [left, right, bottom, pixels] = [width, 0, top, 0];
  const pending = [start];
  changed[start] = 0;
  for (let pixel; (pixel = pending.pop()) !== undefined; pixels++) {
    const [x, y] = [pixel % width, Math.floor(pixel / width)];
    left = Math.min(left, x);
    right = Math.max(right, x);
    bottom = Math.max(bottom, y);
    for (let row = Math.max(0, y - 1); row <= y + 1; row++) {
      for (let column = Math.max(0, x - 1); column <= Math.min(width - 1, x + 1); column++) {
        const next = row * width + column;
        if (!changed[next]) continue;
        changed[next] = 0;
        pending.push(next);
      }
    }
  }
  return { x: left, y: top, width: right - left + 1, height: bottom - top + 1, pixels };
}

/** The box around some boxes. */
export function boundsOf(boxes: Box[]): Box | null {
  if (boxes.length === 0) return null;
  const extreme = (pick: (a: number, b: number) => number, edge: (box: Box) => number) =>
    boxes.map(edge).reduce((a, b) => pick(a, b));
  const [x, y] = [extreme(Math.min, (box) => box.x), extreme(Math.min, (box) => box.y)];
  const right = extreme(Math.max, (box) => box.x + box.width);
  const bottom = extreme(Math.max, (box) => box.y + box.height);
  return { x, y, width: right - x, height: bottom - y };
}

import type { Size } from "./formats.ts";

/** Four bytes a pixel: red, green, blue, opacity. */
export type Bitmap = Size & { data: Uint8Array };

/** A transparent bitmap. */
export const blankBitmap = ({ width, height }: Size): Bitmap => ({
  width,
  height,
  data: new Uint8Array(width * height * 4),
});

/** A size as people write it: `640x480`. */
export const sizeLabel = ({ width, height }: Size) => `${width}x${height}`;

/** The largest size of the same shape that fits in `room`, and is no larger than it was. */
export function fitInto(size: Size, room: Size): Size {
  const scale = Math.min(1, room.width / size.width, room.height / size.height);
  const scaled = (side: number) => Math.max(1, Math.round(side * scale));
  return { width: scaled(size.width), height: scaled(size.height) };
}

/** Each new pixel is the mean of those that it covers, weighted by their opacity. No side of `size` may be larger. */
export function shrink(source: Bitmap, size: Size): Bitmap {
  if (size.width === source.width && size.height === source.height) return source;
  const small = blankBitmap(size);
  const { data } = source;
  const rowEdge = (y: number) => Math.ceil(y * source.height / size.height);
  const columnEdges = Int32Array.from({ length: size.width + 1 }, (_, x) => Math.ceil(x * source.width / size.width));
  for (let y = 0, to = 0; y < size.height; y++) {
    const [top, bottom] = [rowEdge(y), rowEdge(y + 1)];
    for (let x = 0; x < size.width; x++, to += 4) {
      const left = columnEdges[x]!, right = columnEdges[x + 1]!;
      let red = 0, green = 0, blue = 0, weight = 0;
      for (let row = top; row < bottom; row++) {
        const end = (row * source.width + right) * 4;
        for (let from = (row * source.width + left) * 4; from < end; from += 4) {
          const opacity = data[from + 3]!;
          red += data[from]! * opacity;
          green += data[from + 1]! * opacity;
          blue += data[from + 2]! * opacity;
          weight += opacity;
        }
      }
      if (weight === 0) continue;
      small.data[to] = Math.round(red / weight);
      small.data[to + 1] = Math.round(green / weight);
      small.data[to + 2] = Math.round(blue / weight);
      small.data[to + 3] = Math.round(weight / ((bottom - top) * (right - left)));
    }
  }
  return small;
}

export function isOpaque({ data }: Bitmap): boolean {
  for (let at = 3; at < data.length; at += 4) if (data[at] !== 255) return false;
  return true;
}

/** The picture laid on white, for a format that has no opacity. */
export function onWhite(bitmap: Bitmap): Bitmap {
  const data = new Uint8Array(bitmap.data);
  for (let alphaAt = 3; alphaAt < data.length; alphaAt += 4) {
    const opacity = data[alphaAt]!;
    if (opacity === 255) continue;
    for (let at = alphaAt - 3; at < alphaAt; at++) data[at] = Math.round(255 + (data[at]! - 255) * opacity / 255);
    data[alphaAt] = 255;
  }
  return { ...bitmap, data };
}

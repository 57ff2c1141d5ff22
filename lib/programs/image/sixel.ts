import { Buffer } from "node:buffer";
import type { Bitmap } from "../../workspace/images/bitmap.ts";

/** Levels of red, green and blue: 252 colours, within the 256 registers that terminals have. */
const LEVELS = [6, 7, 6];

/** A Bayer matrix. Dithering by it hides the bands that so few levels would draw. */
const DITHER = [0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5];

const BAND_HEIGHT = 6;
const EMPTY_SIXEL = 63;

/** For each place in the matrix, channel and value: its share of the colour's number. */
const SHARES = Uint8Array.from(DITHER.flatMap((rank) =>
  LEVELS.flatMap((levels, channel) => {
    const [nudge, stride] = [(rank + 0.5) / DITHER.length, strideOf(channel)];
    return Array.from({ length: 256 }, (_, value) => Math.floor(value * (levels - 1) / 255 + nudge) * stride);
  })
));

/** One DEC sixel sequence that draws the picture, and leaves transparent pixels unpainted. */
export function sixel(bitmap: Bitmap): string {
  const used = new Set<number>();
  const bands: string[] = [];
  for (let top = 0; top < bitmap.height; top += BAND_HEIGHT) {
    const passes = bandAt(bitmap, top);
    for (const { color } of passes) used.add(color);
    bands.push(passes.map(({ color, columns }) => `#${color}${packed(columns)}`).join("$"));
  }
  const palette = [...used].map((color) => `#${color};2;${percentages(color).join(";")}`).join("");
  return `\x1bP0;1q"1;1;${bitmap.width};${bitmap.height}${palette}${bands.join("-")}\x1b\\`;
}

/** For each colour in six rows of pixels, a character per column whose bits say which of the rows have it. */
function bandAt({ width, height, data }: Bitmap, top: number): { color: number; columns: Buffer }[] {
  const passes = [];
  const byColor: (Buffer | undefined)[] = Array(256).fill(undefined);
  for (let y = top; y < Math.min(height, top + BAND_HEIGHT); y++) {
    const bit = 1 << (y - top);
    for (let x = 0, at = y * width * 4; x < width; x++, at += 4) {
      if (data[at + 3]! < 128) continue;
      const shares = ((y & 3) * 4 + (x & 3)) * 768;
      const color = SHARES[shares + data[at]!]! + SHARES[shares + 256 + data[at + 1]!]!
        + SHARES[shares + 512 + data[at + 2]!]!;
      if (!byColor[color]) passes.push({ color, columns: byColor[color] = Buffer.alloc(width, EMPTY_SIXEL) });
      byColor[color]![x]! += bit;
    }
  }
  return passes;
}

const packed = (columns: Buffer) =>
  columns.toString("latin1").replace(/(.)\1{3,}/g, (run, character) => `!${run.length}${character}`);

function strideOf(channel: number): number {
  return LEVELS.slice(channel + 1).reduce((product, each) => product * each, 1);
}

const percentages = (color: number) =>
  LEVELS.map((levels, channel) => Math.round(Math.floor(color / strideOf(channel)) % levels * 100 / (levels - 1)));

import type { Bitmap } from "../../workspace/images/bitmap.ts";

/** Levels of red, green and blue: 252 colours, within the 256 registers that terminals have. */
const LEVELS = [6, 7, 6];

/** A Bayer matrix. Dithering by it hides the bands that so few levels would draw. */
const DITHER = [0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5];

const BAND_HEIGHT = 6;
const EMPTY_SIXEL = 63;

/** One DEC sixel sequence that draws the picture, and leaves transparent pixels unpainted. */
export function sixel(bitmap: Bitmap): string {
  const used = new Set<number>();
  const bands: string[] = [];
  for (let top = 0; top < bitmap.height; top += BAND_HEIGHT) {
    const passes = [...bandAt(bitmap, top)].map(([color, columns]) => {
      used.add(color);
      return `#${color}${packed(columns)}`;
    });
    bands.push(passes.join("$"));
  }
  const palette = [...used].map((color) => `#${color};2;${percentages(color).join(";")}`).join("");
  return `\x1bP0;1q"1;1;${bitmap.width};${bitmap.height}${palette}${bands.join("-")}\x1b\\`;
}

/** For each colour in six rows of pixels, a character per column whose bits say which of the rows have it. */
function bandAt({ width, height, data }: Bitmap, top: number): Map<number, Uint8Array> {
  const band = new Map<number, Uint8Array>();
  for (let y = top; y < Math.min(height, top + BAND_HEIGHT); y++) {
    for (let x = 0; x < width; x++) {
      const at = (y * width + x) * 4;
      if (data[at + 3]! < 128) continue;
      const nudge = (DITHER[(y % 4) * 4 + x % 4]! + 0.5) / DITHER.length;
      let color = 0;
      for (let channel = 0; channel < 3; channel++) {
        const levels = LEVELS[channel]!;
        color = color * levels + Math.floor(data[at + channel]! * (levels - 1) / 255 + nudge);
      }
      let columns = band.get(color);
      if (!columns) band.set(color, columns = new Uint8Array(width).fill(EMPTY_SIXEL));
      columns[x]! += 1 << (y - top);
    }
  }
  return band;
}

function packed(columns: Uint8Array): string {
  let text = "";
  for (let start = 0, end = 1; start < columns.length; start = end++) {
    while (columns[end] === columns[start]) end++;
    const character = String.fromCharCode(columns[start]!);
    text += end - start > 3 ? `!${end - start}${character}` : character.repeat(end - start);
  }
  return text;
}

function percentages(color: number): number[] {
  return LEVELS.map((levels, channel) => {
    const stride = LEVELS.slice(channel + 1).reduce((product, each) => product * each, 1);
    return Math.round(Math.floor(color / stride) % levels * 100 / (levels - 1));
  });
}

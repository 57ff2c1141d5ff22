import type { Bitmap } from "../../workspace/images/bitmap.ts";

/** The levels of each channel in the 6x6x6 cube of a 256-colour terminal. */
const CUBE_LEVELS = [0, 95, 135, 175, 215, 255];

/** Two pixels a cell, one above the other. The terminal's background shows through transparent ones. */
export function halfBlocks({ width, height, data }: Bitmap, only256Colors: boolean): string[] {
  function colorAt(x: number, y: number): string | undefined {
    const at = (y * width + x) * 4;
    if (y >= height || data[at + 3]! < 128) return undefined;
    const channels = [...data.subarray(at, at + 3)];
    return only256Colors ? `5;${cubeIndex(channels)}` : `2;${channels.join(";")}`;
  }

  return Array.from({ length: Math.ceil(height / 2) }, (_, row) => {
    let line = "";
    let lastStyle = "";
    for (let x = 0; x < width; x++) {
      const [style, glyph] = cellOf(colorAt(x, row * 2), colorAt(x, row * 2 + 1));
      line += style === lastStyle ? glyph : `\x1b[${style}m${glyph}`;
      lastStyle = style;
    }
    return `${line}\x1b[0m`;
  });
}

function cellOf(upper: string | undefined, lower: string | undefined): [style: string, glyph: string] {
  if (upper && lower) return [`38;${upper};48;${lower}`, "▀"];
  if (upper) return [`38;${upper};49`, "▀"];
  return lower ? [`38;${lower};49`, "▄"] : ["49", " "];
}

function cubeIndex(channels: number[]): number {
  const nearest = (value: number) =>
    CUBE_LEVELS.findIndex((level, index) => value <= (level + (CUBE_LEVELS[index + 1] ?? level)) / 2);
  return 16 + channels.reduce((index, value) => index * 6 + nearest(value), 0);
}

import { encodeITerm2, encodeKitty } from "@earendil-works/pi-tui/dist/terminal-image.js";
import type { Buffer } from "node:buffer";
import { type Bitmap, fitInto, shrink } from "../../workspace/images/bitmap.ts";
import { encodePng } from "../../workspace/images/codecs.ts";
import type { Size } from "../../workspace/images/formats.ts";
import { halfBlocks } from "./half-blocks.ts";
import type { ImageProtocol } from "./protocol.ts";
import { sixel } from "./sixel.ts";

/** Where a picture is to be shown. */
export interface Surface {
  protocol: ImageProtocol;
  /** The most cells that it may take across, and down. */
  columns: number;
  rows?: number;
  /** The pixels in a cell, where the terminal has said. */
  cell?: Size;
  only256Colors?: boolean;
}

const USUAL_CELL = { width: 9, height: 18 };
const HALF_BLOCK_CELL = { width: 1, height: 2 };

/** Bounds a tall, thin picture when the surface does not. */
const MAX_ROWS = 500;

const cellOf = ({ protocol, cell }: Surface) => protocol === "cells" ? HALF_BLOCK_CELL : cell ?? USUAL_CELL;

/** The most pixels that a picture may take. */
export function roomOn(surface: Surface): Size {
  const cell = cellOf(surface);
  return { width: surface.columns * cell.width, height: (surface.rows ?? MAX_ROWS) * cell.height };
}

/**
 * A picture as lines to print, one for each row of the terminal that it covers. It keeps its shape and is never
 * enlarged. Get the bitmap from `decodeImage`.
 */
export function imageLines(picture: Bitmap, surface: Surface): string[] {
  return fittedLines(shrink(picture, fitInto(picture, roomOn(surface))), surface);
}

/** The lines of a picture that fits already. `png` is the same picture, if that is at hand. */
export function fittedLines(fitted: Bitmap, surface: Surface, png?: Buffer): string[] {
  const cell = cellOf(surface);
  const columns = Math.ceil(fitted.width / cell.width);
  const rows = Math.ceil(fitted.height / cell.height);
  const base64 = () => (png ?? encodePng(fitted)).toString("base64");
  const otherRows: string[] = Array(rows - 1).fill("");
  // These protocols leave the cursor on the picture's last row, so room is made first and the last line goes back up.
  const drawnLast = (sequence: string) => [...otherRows, (rows > 1 ? `\x1b[${rows - 1}A` : "") + sequence];

  switch (surface.protocol) {
    case "cells":
      return halfBlocks(fitted, surface.only256Colors ?? false);
    case "kitty":
      return [encodeKitty(base64(), { columns, rows, moveCursor: false }), ...otherRows];
    case "iterm":
      return drawnLast(encodeITerm2(base64(), { width: columns, height: rows }));
    case "sixel":
      return drawnLast(sixel(fitted));
  }
}

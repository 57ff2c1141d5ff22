// Pictures, drawn by `mercury image` and read by the model.
import { blankBitmap } from "../../lib/workspace/images/bitmap.ts";
import { encodeJpeg, encodePng } from "../../lib/workspace/images/codecs.ts";
import type { World } from "./run-isolated.ts";
import { command, group, type Scenario, tool, within } from "./scenario.ts";

/** Like a window's screenshot: lines of marks on a gradient, with a margin of this opacity. */
function windowOf(width: number, marginOpacity: number) {
  const bitmap = blankBitmap({ width, height: width * 5 / 8 });
  for (let y = 0, at = 0; y < bitmap.height; y++) {
    for (let x = 0; x < width; x++, at += 4) {
      const isInk = y % 20 < 12 && Math.imul(x >> 1, 2654435761 + (y >> 1) * 40503) % 7 === 0;
      const isMargin = Math.min(x, y, width - x, bitmap.height - y) < width / 25;
      const colour = isInk ? [230, 230, 210] : [20 + 60 * x / width, 24, 40 + 80 * y / bitmap.height];
      bitmap.data.set([...colour, isMargin ? marginOpacity : 255], at);
    }
  }
  return bitmap;
}

const drawn = (protocol: string, file: string, prints: string) =>
  within({ wallMs: 50 }, command(`image --protocol ${protocol} ${file}`, prints));

export function amongPictures(width: number): Scenario[] {
  function setUp(world: World): void {
    const opaque = windowOf(width, 255);
    world.write("opaque.png", encodePng(opaque));
    world.write("opaque.jpg", encodeJpeg(opaque));
    world.write("clear.png", encodePng(windowOf(width, 0)));
  }
  return group(
    `picture-${width}`,
    { setUp },
    {
      "kitty": drawn("kitty", "opaque.png", "\x1b_G"),
      "kitty-clear": drawn("kitty", "clear.png", "\x1b_G"),
      "sixel": drawn("sixel", "opaque.png", "\x1bP"),
      "sixel-jpeg": drawn("sixel", "opaque.jpg", "\x1bP"),
      "sixel-clear": drawn("sixel", "clear.png", "\x1bP"),
      "cells-clear": drawn("cells", "clear.png", "▀"),
      "read-png": tool("Read", { file_path: "opaque.png" }, "base64"),
      "read-jpeg": tool("Read", { file_path: "opaque.jpg" }, "base64"),
    },
  );
}

import assert from "node:assert/strict";
import { test } from "node:test";
import { contactSheet } from "../../../lib/programs/godot/frames/contact-sheet.ts";
import { autocorrelation } from "../../../lib/programs/godot/frames/statistics.ts";
import { encodePng } from "../../../lib/workspace/images/codecs.ts";
import { openImage } from "../../../lib/workspace/images/open-image.ts";
import { tempWorld } from "../../support/world.ts";
import { BLUE, paint, RED } from "../image/paint.ts";
import { godot } from "./drive.ts";

const picture = (rows, colors) => paint(rows[0].length, rows.length, (x, y) => colors[rows[y][x]]);

test("diff gives the changed pixels, their boxes and a mask", async () => {
  const rows = [".....#", "#.~...", ".##...", "......"];
  await using world = tempWorld({
    "project.godot": "",
    "a.png": encodePng(paint(6, 4, () => BLUE)),
    "b.png": encodePng(picture(rows, { ".": BLUE, "#": RED, "~": [5, 0, 255, 255] })),
    "small.png": encodePng(paint(2, 2, () => BLUE)),
  });
  const { mask, ...found } = await godot(world, ["frames", "diff", "a.png", "b.png", "--threshold", "5"]);
  assert.deepEqual(found, {
    code: 0,
    width: 6,
    height: 4,
    threshold: 5,
    changedPixels: 4,
    changedFraction: 0.16666667,
    maxDelta: 255,
    bounds: { x: 0, y: 0, width: 6, height: 3 },
    regions: 2,
    boxes: [{ x: 0, y: 1, width: 3, height: 2, pixels: 3 }, { x: 5, y: 0, width: 1, height: 1, pixels: 1 }],
  });
  const black = [0, 0, 0, 255];
  assert.deepEqual(
    [...openImage(mask).data],
    [...picture(rows, { ".": black, "~": black, "#": [255, 255, 255, 255] }).data],
  );
  assert.deepEqual(await godot(world, ["frames", "diff", "a.png", "small.png"]), {
    code: 1,
    ok: false,
    error: `Cannot compare "a.png" (6x4) with "small.png" (2x2): capture both at one size`,
  });
});

test("stats finds the period of stripes, and each cell's mean", async () => {
  const stripes = paint(8, 3, (x) => (x % 2 ? RED : BLUE));
  await using world = tempWorld({ "project.godot": "", "a.png": encodePng(stripes) });
  assert.deepEqual(await godot(world, ["frames", "stats", "a.png", "--grid", "3x1", "--max-lag", "3"]), {
    code: 0,
    width: 8,
    height: 3,
    grid: { columns: 3, rows: 1 },
    cells: [[[127.5, 0, 127.5, 255], [85, 0, 170, 255], [170, 0, 85, 255]]],
    autocorrelation: { x: [-1, 1, -1], y: [1, 1] },
  });
  assert.deepEqual(autocorrelation(paint(3, 3, () => [7, 11, 13, 255]), 1), { x: [null], y: [null] });
});

test("a contact sheet is in reading order", () => {
  const { sheet, columns } = contactSheet([RED, BLUE, RED], (color) => paint(2, 1, () => color));
  const tiles = { "8,8": RED, "9,8": RED, "18,8": BLUE, "19,8": BLUE, "8,17": RED, "9,17": RED };
  assert.deepEqual(
    { sheet, columns },
    { sheet: paint(28, 26, (x, y) => tiles[[x, y]] ?? [96, 96, 96, 255]), columns: 2 },
  );
});

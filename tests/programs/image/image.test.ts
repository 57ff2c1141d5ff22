import xterm from "@xterm/headless";
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { truncateSync } from "node:fs";
import { test } from "node:test";
import { imageLines } from "../../../lib/programs/image/image-lines.ts";
import { imageProtocolOf } from "../../../lib/programs/image/protocol.ts";
import { shrink } from "../../../lib/workspace/images/bitmap.ts";
import { decodeImage, encodeJpeg, encodePng } from "../../../lib/workspace/images/codecs.ts";
import { tempWorld } from "../../support/world.ts";
import { BLUE, CLEAR, paint, RED } from "./paint.ts";

const flag = paint(160, 80, (_, y) => (y < 30 ? RED : BLUE));

test("cells show the picture's colours in a terminal, at the width asked for", async () => {
  await using world = tempWorld({ "flag.png": encodePng(flag) });
  const { code, stdout } = await world.mercury(["image", "flag.png", "--cols", "16"]);
  assert.equal(code, 0);

  const terminal = new xterm.Terminal({ cols: 40, rows: 10, convertEol: true, allowProposedApi: true });
  await new Promise((resolve) => terminal.write(stdout, resolve));
  const rows = [0, 1, 2, 3, 4].map((row) => terminal.buffer.active.getLine(row));
  assert.deepEqual(rows.map((row) => row.translateToString(true)), [...Array(4).fill("▀".repeat(16)), ""]);
  assert.deepEqual(rows.slice(0, 3).map((row) => [row.getCell(15).getFgColor(), row.getCell(15).getBgColor()]), [
    [0xff0000, 0xff0000],
    [0xff0000, 0x0000ff],
    [0x0000ff, 0x0000ff],
  ]);
  terminal.dispose();
});

test("transparent pixels show the background, in 256 colours too", () => {
  const corners = paint(3, 2, (x, y) => (x === y ? RED : CLEAR));
  assert.deepEqual(imageLines(corners, { protocol: "cells", columns: 9, only256Colors: true }), [
    "\x1b[38;5;196;49m▀▄\x1b[49m \x1b[0m",
  ]);
});

test("kitty and iTerm2 get a fitted PNG, and a line for each row that it covers", () => {
  const room = { columns: 8, cell: { width: 10, height: 20 } };
  const png = encodePng(paint(80, 40, (_, y) => (y < 15 ? RED : BLUE)));
  assert.deepEqual(imageLines(flag, { protocol: "kitty", ...room }), [
    `\x1b_Ga=T,f=100,q=2,C=1,c=8,r=2;${png.toString("base64")}\x1b\\`,
    "",
  ]);
  assert.deepEqual(imageLines(flag, { protocol: "iterm", ...room }), [
    "",
    `\x1b[1A\x1b]1337;File=inline=1;size=${png.length};width=8;height=2:${png.toString("base64")}\x07`,
  ]);
});

test("sixels go in bands of six rows, with runs packed", () => {
  assert.deepEqual(imageLines(paint(5, 7, (_, y) => (y < 2 ? RED : BLUE)), { protocol: "sixel", columns: 9 }), [
    "\x1bP0;1q\"1;1;5;7#210;2;100;0;0#5;2;0;0;100#210!5B$#5!5{-#5!5@\x1b\\",
  ]);
});

test("a tall picture is fitted to the rows", () => {
  assert.equal(imageLines(paint(10, 900, () => RED), { protocol: "cells", columns: 76, rows: 20 }).length, 20);
});

test("a transparent pixel lends no colour to its neighbours", () => {
  const mixed = shrink(paint(2, 1, (x) => (x ? RED : [0, 255, 0, 0])), { width: 1, height: 1 });
  assert.deepEqual([...mixed.data], [255, 0, 0, 128]);
});

test("the command shrinks a transparent picture without tinting its edges", async () => {
  await using world = tempWorld({ "logo.png": encodePng(paint(4, 4, (x) => (x ? RED : [0, 255, 0, 0]))) });
  const { stdout } = await world.mercury(["image", "logo.png", "--cols", "2"]);
  assert.equal(stdout, "\x1b[38;2;255;0;0;48;2;255;0;0m▀▀\x1b[0m\n");
});

test("the command hands kitty a fitted PNG", async () => {
  await using world = tempWorld({ "flag.png": encodePng(paint(180, 72, (_, y) => (y < 36 ? RED : BLUE))) });
  const { stdout } = await world.mercury(["image", "flag.png", "--cols", "10", "--protocol", "kitty"]);
  const [, base64] = /c=10,r=2;([\w+/=]+)/.exec(stdout);
  const { width, height, data } = decodeImage(Buffer.from(base64, "base64"));
  assert.deepEqual([width, height, ...data], [90, 36, ...paint(90, 36, (_, y) => (y < 18 ? RED : BLUE)).data]);
});

test("a photo is turned as its Exif block says", () => {
  const stored = encodeJpeg(paint(32, 16, (x, y) => (x < 16 && y < 8 ? RED : BLUE)));
  const redCorner = (orientation) => {
    const exif = Buffer.from(`ffe1001e4578696600004d4d002a0000000800010112000300000001000${orientation}0000`, "hex");
    const { width, height, data } = decodeImage(Buffer.concat([stored.subarray(0, 2), exif, stored.subarray(2)]));
    const corners = { nw: 0, ne: width - 1, sw: (height - 1) * width, se: height * width - 1 };
    return `${width} ${Object.keys(corners).find((name) => data[corners[name] * 4] > 200)}`;
  };
  const expected = ["32 nw", "32 ne", "32 se", "32 sw", "16 nw", "16 ne", "16 se", "16 sw"];
  assert.deepEqual([1, 2, 3, 4, 5, 6, 7, 8].map(redCorner), expected);
});

test("the environment picks the protocol", () => {
  const cases = [
    [{ TERM: "xterm-kitty" }, "kitty"],
    [{ TERM_PROGRAM: "iTerm.app" }, "iterm"],
    [{ TERM: "foot" }, "sixel"],
    [{ TERM: "xterm-256color" }, "cells"],
    [{ KITTY_WINDOW_ID: "1", TMUX: "/tmp/t,1,0" }, "cells"],
    [{ KITTY_WINDOW_ID: "1", TERM_PROGRAM: "vscode" }, "cells"],
  ];
  assert.deepEqual(cases.map(([env]) => [env, imageProtocolOf(env)]), cases);
});

test("a bad file is refused by cause", async () => {
  const png = encodePng(flag);
  const vast = Buffer.from(png).fill(Buffer.from([0, 1, 0, 0]), 16, 24);
  await using world = tempWorld({ "cut.png": png.subarray(0, 60), "vast.png": vast, "text.png": "hi", "big.png": png });
  truncateSync(world.path("big.png"), 65 << 20);
  world.write("cut.jpg", encodeJpeg(flag).subarray(0, -100));
  const causes = {
    "cut.jpg": "it is damaged (marker was not found)",
    "cut.png": "it is damaged (the file is cut short)",
    "vast.png": "it is 65536x65536 pixels, past the limit of 50 million",
    "text.png": "it is not a PNG or a JPEG",
    "big.png": "the file is too large: the limit is 64 MiB",
    "gone.png": "there is no such file",
    ".": "it is not a file",
  };
  for (const [file, cause] of Object.entries(causes)) {
    const stderr = `Cannot open the image "${world.path(file)}": ${cause}\n`;
    assert.deepEqual(await world.mercury(["image", file]), { code: 1, signal: null, stdout: "", stderr });
  }
  assert.equal((await world.mercury(["image", "cut.png", "--protocol", "ascii"])).code, 2);
});

import jpeg from "jpeg-js";
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { calls } from "../../../lib/testing/scripted-model.ts";
import { read } from "../../../lib/tools/files/read.ts";
import { imageFormatOf } from "../../../lib/workspace/images/formats.ts";
import { picturesIn, redPng } from "../../support/pictures.ts";
import { runCalls } from "../../support/programs.ts";
import { tempWorkbench } from "../../support/workbench.ts";
import { tempWorld } from "../../support/world.ts";

const MANY = Array.from({ length: 50_000 }, (_, index) => `語${index + 1}\n`).join("");
const CASES = [
  ["\ufeffa\r\n\r\nb", {}, "1\ta\n2\t\n3\tb"],
  [Buffer.from("\ufeffa\r\n語😀\r\n", "utf16le"), {}, "1\ta\n2\t語😀"],
  [Buffer.from(`\ufeff${MANY}`, "utf16le").swap16(), { offset: -1 }, "50000\t語50000"],
  ["", {}, "[The file is empty.]"],
  ["a\nb\n", { limit: 2 }, "1\ta\n2\tb"],
  ["a\nb", { offset: -5 }, "1\ta\n2\tb"],
  ["a\nb", { offset: -1 }, "2\tb"],
  ["a\nb\n", { offset: 3 }, "Cannot read \"f\": it has 2 lines, so offset 3 is past its end."],
  [MANY, { offset: 40_000, limit: 1 }, "40000\t語40000\n[More follows: continue with offset 40001.]"],
  [MANY, { offset: -2 }, "49999\t語49999\n50000\t語50000"],
  [
    `a${"😀".repeat(200_000)}\nb`,
    {},
    `1\ta${"😀".repeat(999)} [line cut]\n2\tb\n[To read on in a cut line, give its number as offset, and column 2001.]`,
  ],
  ["a\0b", {}, "Cannot read \"f\": it is binary. Use a command such as file, xxd or iconv."],
];
for (const [content, input, expected] of CASES) {
  test(`Read ${JSON.stringify(input)} of ${JSON.stringify(content.slice(0, 5))}`, async () => {
    await using bench = tempWorkbench({ f: content });
    assert.equal((await bench.call(read, { file_path: "f", ...input })).text, expected);
  });
}

test("what is not a file is refused with the next move", async () => {
  await using bench = tempWorkbench({ "src/Main.ts": "" });
  execFileSync("mkfifo", [bench.path("pipe")]);
  const textOf = async (file_path) => (await bench.call(read, { file_path })).text;
  assert.match(await textOf("src/main.js"), /does not exist\. Did you mean "src\/Main.ts"\?/);
  assert.match(await textOf("pipe"), /not a regular file/);
});

test("references are read by address", async () => {
  await using bench = tempWorkbench({}, { references: new Map([["mercury://a", () => Promise.resolve("text")]]) });
  assert.equal((await bench.call(read, { file_path: "mercury://a" })).text, "text");
  assert.match((await bench.call(read, { file_path: "mercury://b" })).text, /the addresses are mercury:\/\/a/);
});

test("an image is sent as it is, typed by its content", async () => {
  await using bench = tempWorkbench({ "a.jpg": redPng(4, 4) });
  const { content } = await bench.call(read, { file_path: "a.jpg" });
  assert.deepEqual(content, [{ type: "image", media_type: "image/png", data: redPng(4, 4).toString("base64") }]);
});

test("a 9000-pixel image is shrunk", async () => {
  await using bench = tempWorkbench({ wide: redPng(9000, 45) });
  const { content: [note, image] } = await bench.call(read, { file_path: "wide" });
  assert.equal(note.text, "[Shrunk from 9000x45 to 2000x10.]");
  const bytes = Buffer.from(image.data, "base64");
  assert.deepEqual(imageFormatOf(bytes).sizeOf(bytes), { width: 2000, height: 10 });
  const [red, green] = jpeg.decode(bytes).data;
  assert.ok(red > 250 && green < 5);
});

test("a damaged or vast image becomes a note", async () => {
  const vast = redPng(1, 1).fill(0x7f, 16, 24);
  await using bench = tempWorkbench({ torn: redPng(50, 50).subarray(0, 60), vast });
  for (const file_path of ["torn", "vast"]) {
    assert.match((await bench.call(read, { file_path })).text, /^Cannot show the image .* Convert it to a PNG.*$/);
  }
});

test("a folder is listed in parts, less what the rules hide", async () => {
  const files = { "d/.env": "", "d/a\nb": "", "d/key": "", "d/sub/x": "" };
  await using bench = tempWorkbench(files, { mayRead: (path) => !path.endsWith("key") });
  const lines = async (input) => (await bench.call(read, { file_path: "d", ...input })).text.split("\n");
  assert.deepEqual(await lines(), ["[A folder that holds 4 names.]", ".env", "\"a\\nb\"", "sub/"]);
  assert.deepEqual((await lines({ limit: 1 })).slice(1), [".env", "[More follows: continue with offset 2.]"]);
});

test("a picture of another format is converted or refused by name, and text that starts like one is text", async () => {
  const header = "424d3a000000000000003600000028000000010000000100000001001800";
  await using world = tempWorld({
    "a.bmp": Buffer.from(`${header.padEnd(108, "0")}0000ff00`, "hex"),
    "a.ppm": Buffer.from(`P6\n1 1\n255\n\xff\xfe\xfd`, "latin1"),
    "a.heic": Buffer.from("\0\0\0\x18ftypheic\0\0\0\0"),
    "a.txt": "BMW and P6 1 1",
  });
  const steps = ["bmp", "ppm", "heic", "txt"].map((ending) => calls("Read", { file_path: `a.${ending}` }));
  const { results, requests } = await runCalls(world, steps);
  // Only the executable has codecs of its own.
  if (Deno.env.has("MERCURY_TEST_BUILD")) assert.match(results[0], /BMP/);
  else assert.deepEqual(picturesIn(requests[1])[0].at(0, 0), [255, 0, 0]);
  assert.match(results[1], /its format, Netpbm, cannot be decoded here\. Convert it to a PNG/);
  assert.match(results[2], /its format, HEIC,/);
  assert.equal(results[3], "1\tBMW and P6 1 1");
});

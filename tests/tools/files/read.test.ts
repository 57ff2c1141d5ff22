import jpeg from "jpeg-js";
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { PNG } from "pngjs";
import { read } from "../../../lib/tools/files/read.ts";
import { imageFormatOf } from "../../../lib/workspace/images/formats.ts";
import { tempWorkbench } from "../../support/workbench.ts";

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
  assert.match(await textOf("src"), /is a folder/);
  assert.match(await textOf("pipe"), /not a regular file/);
});

test("references are read by address", async () => {
  await using bench = tempWorkbench({}, { references: new Map([["mercury://a", () => Promise.resolve("text")]]) });
  assert.equal((await bench.call(read, { file_path: "mercury://a" })).text, "text");
  assert.match((await bench.call(read, { file_path: "mercury://b" })).text, /the addresses are mercury:\/\/a/);
});

function redPng(width, height) {
  const png = new PNG({ width, height });
  png.data.fill(Buffer.from([255, 0, 0, 255]));
  return PNG.sync.write(png);
}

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

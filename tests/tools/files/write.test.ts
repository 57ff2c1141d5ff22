import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";
import { edit } from "../../../lib/tools/files/edit.ts";
import { read } from "../../../lib/tools/files/read.ts";
import { write } from "../../../lib/tools/files/write.ts";
import { tempWorkbench } from "../../support/workbench.ts";

const replacement = { file_path: "f", content: "new\n" };

test("Write creates a file with its folders, and may then replace it", async () => {
  await using bench = tempWorkbench();
  const { text, details } = await bench.call(write, { file_path: "a/f", content: "x\n" });
  assert.deepEqual([text, details.diff], ["Created a/f.", "--- /dev/null\n+++ a/f\n@@ -0,0 +1,1 @@\n+x\n"]);
  assert.equal((await bench.call(write, { file_path: "a/f", content: "y" })).text, "Replaced a/f.");
  assert.equal(bench.read("a/f"), "y");
});

test("Write replaces a file only once every line has been read", async () => {
  await using bench = tempWorkbench({ f: "1\n2\n3\n" });
  assert.match((await bench.call(write, replacement)).text, /it has not been read\. Read it first/);
  await bench.call(read, { file_path: "f", offset: 3 });
  await bench.call(read, { file_path: "f", limit: 1 });
  assert.match((await bench.call(write, replacement)).text, /only part of it has been read/);
  assert.equal(bench.read("f"), "1\n2\n3\n");
  await bench.call(read, { file_path: "f", offset: 2, limit: 1 });
  assert.equal((await bench.call(write, replacement)).status, "ok");
});

test("a change by the user stops Write, even after an Edit elsewhere in the file", async () => {
  await using bench = tempWorkbench({ f: "a b" });
  await bench.call(read, { file_path: "f" });
  bench.write("f", "a U");
  assert.match((await bench.call(write, replacement)).text, /changed since it was read\. Read it again/);
  assert.match((await bench.call(edit, { file_path: "f", old_string: "a", new_string: "c" })).text, /also changed/);
  assert.equal((await bench.call(write, replacement)).status, "error");
  assert.equal(bench.read("f"), "c U");
});

test("Write keeps what Read does not show: a BOM, CRLF, a cut line and undecodable bytes", async () => {
  await using bench = tempWorkbench({ f: "\ufeffold\r\n", long: "x".repeat(3000), latin: Buffer.from([0xe9]) });
  for (const file_path of ["f", "long", "latin"]) await bench.call(read, { file_path });
  await bench.call(write, replacement);
  assert.equal(bench.read("f"), "\ufeffnew\r\n");
  assert.match((await bench.call(write, { file_path: "long", content: "x" })).text, /only part of it has been read/);
  assert.match((await bench.call(write, { file_path: "latin", content: "\ufffd!" })).text, /not UTF-8/);
});

test("a mask is never written, and a secret never shows in a diff", async () => {
  await using bench = tempWorkbench({ f: "key=sk-0123456789\na=1" }, { secrets: new Map([["KEY", "sk-0123456789"]]) });
  assert.equal((await bench.call(read, { file_path: "f" })).text, "1\tkey=[masked:KEY]\n2\ta=1");
  assert.match((await bench.call(write, { file_path: "f", content: "key=[masked:KEY]" })).text, /stands for a secret/);
  const { details } = await bench.call(edit, { file_path: "f", old_string: "a=1", new_string: "a=2" });
  assert.match(details.diff, / key=\[masked:KEY\]/);
  assert.equal(bench.read("f"), "key=sk-0123456789\na=2");
});

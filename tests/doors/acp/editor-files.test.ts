import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { openEditor } from "../../support/editor.ts";
import { tempWorld } from "../../support/world.ts";

const read = (file_path) => calls("Read", { file_path });
const edit = (file_path, old_string, new_string) => calls("Edit", { file_path, old_string, new_string });
const write = (file_path, content) => calls("Write", { file_path, content });
const patch = (lines) => calls("ApplyPatch", { patch: `*** Begin Patch\n${lines}\n*** End Patch` });

/** Runs a script in an editor that shows `buffers`, never saves them, and cannot change one called `locked`. */
async function withBuffers(world, buffers, script, { writeTextFile = true, wire } = {}) {
  await using model = await scriptedModel([...script, says("Done")], { wire });
  const editor = await openEditor(world, model, {
    flags: ["--mode", "flow"],
    capabilities: { fs: { readTextFile: true, writeTextFile } },
    handlers: {
      "fs/read_text_file": ({ path }) => ({ content: buffers[basename(path)] ?? assert.fail("Not open") }),
      "fs/write_text_file": ({ path, content }) => {
        if (basename(path) === "locked") throw new Error("Read-only");
        buffers[basename(path)] = content;
      },
    },
  });
  await editor.prompt(await editor.open(), "Go");
  await editor.close();
  return { editor, results: model.toolResults() };
}

test("Read, Edit and Write see unsaved text and keep it", async () => {
  await using world = tempWorld({ a: "saved\n" });
  const buffers = { a: "saved\ntyped é\n" };
  const typesOn = () => (buffers.a += "more\n", write("a", "lost\n"));

  const { editor, results } = await withBuffers(world, buffers, [
    read("a"),
    edit("a", "typed", "edited"),
    typesOn,
    read("a"),
    write("a", "whole\n"),
  ]);

  assert.match(results[0], /^1\tsaved\n2\ttyped é\n\[This is the editor's unsaved text/);
  assert.match(results[1], /^Edited a at line 2.\nThe change is in the editor/);
  assert.match(results[2], /it has changed since it was read/);
  assert.match(results[3], /^1\tsaved\n2\tedited é\n3\tmore\n/);
  assert.deepEqual([buffers.a, world.read("a")], ["whole\n", "saved\n"]);
  assert.deepEqual(editor.updates("tool_call_update")[1].content, [
    { type: "diff", path: world.path("a"), oldText: "saved\ntyped é\n", newText: "saved\nedited é\n" },
  ]);
});

test("a file with no unsaved text is changed on disk, byte for byte, though the editor lags", async () => {
  await using world = tempWorld({
    crlf: "\ufeffone\r\ntwo\r\n",
    latin: Buffer.from("caf\xe9 one", "latin1"),
    closed: "one",
  });
  const buffers = { crlf: "one\ntwo", latin: "café one" };

  await withBuffers(world, buffers, [
    edit("crlf", "one", "1"),
    edit("crlf", "two", "2"),
    edit("latin", "one", "1"),
    edit("closed", "one", "1"),
  ]);

  assert.deepEqual(
    [world.read("crlf"), readFileSync(world.path("latin"), "latin1"), world.read("closed")],
    ["\ufeff1\r\n2\r\n", "caf\xe9 1", "1"],
  );
  assert.deepEqual(buffers, { crlf: "one\ntwo", latin: "café one" });
});

test("unsaved text that the editor cannot be asked to change is left alone", async () => {
  await using world = tempWorld({ a: "saved\n" });

  const { results } = await withBuffers(world, { a: "saved\ntyped\n" }, [edit("a", "saved", "x")], {
    writeTextFile: false,
  });

  assert.match(results[0], /unsaved changes in the editor. Ask the user to save it first/);
  assert.equal(world.read("a"), "saved\n");
});

test("a patch deletes no unsaved text, and changes every file or none", async () => {
  await using world = tempWorld({ a: "one\n", locked: "one\n", disk: "one\n" });
  const buffers = { a: "one\ntyped\n", locked: "one\ntyped\n" };
  const updates = ["disk", "a", "locked"].map((name) => `*** Update File: ${name}\n@@\n-one\n+1`).join("\n");

  const { results } = await withBuffers(world, buffers, [patch("*** Delete File: a"), patch(updates)], {
    wire: "responses",
  });

  assert.match(results[0], /unsaved changes in the editor/);
  assert.match(results[1], /No file was changed/);
  assert.deepEqual([world.read("a"), world.read("disk"), buffers.a], ["one\n", "one\n", "one\ntyped\n"]);
});

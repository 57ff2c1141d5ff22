// A session with checkpoints in this process, whose model makes whatever calls a test asks for.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { assemble } from "../../lib/doors/assemble.ts";
import { latestSession } from "../../lib/journal/store.ts";
import { calls, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { runRows } from "./run.ts";

export const bash = (command) => calls("Bash", { command });
export const write = (file_path, content) => calls("Write", { file_path, content });
export const read = (file_path) => calls("Read", { file_path });
export const edit = (file_path, old_string, new_string) => calls("Edit", { file_path, old_string, new_string });

/** Hides a command from the shell's analysis, so that only a scan can find what it did. */
export const opaque = (world, script) => {
  world.write("../.script", Buffer.from(script).toString("base64"));
  return bash("base64 -d < ../.script | sh -e");
};

/** Commits all of a world's files, and leaves the index newer than they are, as it is in a checkout in use. */
export async function commitAll(world) {
  world.git("init", "-q");
  world.git("add", "-A");
  await new Promise((wake) => setTimeout(wake, 30));
  world.git("commit", "-qm", "Start");
}

/** Every entry beneath a folder, with its mode and its bytes or target. */
export function treeOf(folder) {
  const entries = readdirSync(folder).filter((name) => name !== ".git").map((name) => {
    const path = join(folder, name);
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return [name, { link: readlinkSync(path) }];
    return [name, { mode: stats.mode, holds: stats.isDirectory() ? treeOf(path) : readFileSync(path, "latin1") }];
  });
  return Object.fromEntries(entries);
}

/** A `mercury run` that makes these calls. Gives its notices, and its session if that is saved. */
export async function savedRun(world, steps, flags = []) {
  await using model = await scriptedModel([...steps, says("Done.")]);
  const { code, stderr, ofType } = await runRows(world, model, ["Go", "--sovereign", ...flags]);
  assert.equal(code, 0, stderr);
  const notices = ofType("notice").map(({ text }) => text);
  return { ...!flags.includes("--ephemeral") && latestSession(world.place()), notices };
}

export const rewindRun = (world, ...flags) => world.mercury(["sessions", "rewind", ...flags]);

export async function rewinding(world, { capture = true, cwd = world.project, ...options } = {}) {
  const steps = [];
  const model = await scriptedModel(async () => {
    while (typeof steps[0] === "function") await steps.shift()();
    return steps.shift() ?? says("Done.");
  });
  const rows = [];
  const viewer = { show: (row) => rows.push(row), echo: true, partial: false };
  const place = { ...world.place(model.env), cwd };
  const checkpoints = { capture, source: capture ? "initialize" : "headless" };
  const frontend = { viewer, warn() {}, attended: true, checkpoints };
  const session = await assemble(place, { sovereign: true, ...options }, frontend);
  const feature = session.agent.features.find(({ methods }) => methods?.["session/rewind"]);
  const { "session/rewind": rewind, "session/file_restore": restoreFile } = feature.methods;

  return {
    model,
    transcript: session.agent.transcript,
    notices: () => rows.filter((row) => row.type === "notice").map((row) => row.text),
    facts: () => feature.facts().file_checkpoints,
    /** A function among the steps is something that the user does while the model thinks. */
    async turn(id, ...script) {
      steps.push(...script);
      await session.add({ type: "prompt", id, content: `Prompt ${id}` });
      await session.idle();
      assert.deepEqual(rows.filter((row) => row.type === "tool_result" && row.status !== "ok"), []);
      assert.equal(rows.at(-1).status, "completed");
    },
    rewind: (id, more) => rewind({ user_message_id: id, mode: "code", ...more }),
    restore: (id, file_path, more) => restoreFile({ action: "restore", user_message_id: id, file_path, ...more }),
    undo: (more) => restoreFile({ action: "undo", user_message_id: "", ...more }),
    async [Symbol.asyncDispose]() {
      await session.close();
      await model[Symbol.asyncDispose]();
    },
  };
}

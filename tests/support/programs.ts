// Programs that a test puts in its world, and a turn of tool calls that uses them.
import { chmodSync } from "node:fs";
import { says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { runRows } from "./run.ts";
import { insisting } from "./script.ts";

export function writeScript(world, path, body) {
  world.write(path, `#!/bin/sh\n${body}\n`);
  chmodSync(world.path(path), 0o755);
}

/** Runs the steps in one turn. `results` are the texts that the model got back. One that `insists` may leave work unfinished. */
export async function runCalls(world, steps, { flags = ["--trust", "--mode", "flow"], env, insists = false } = {}) {
  const script = [...steps, says("Done")];
  await using model = await scriptedModel(insists ? insisting(script) : script);
  const ended = await runRows(world, model, ["Go", ...flags], { env });
  return { ...ended, results: model.toolResults(), requests: model.requests };
}

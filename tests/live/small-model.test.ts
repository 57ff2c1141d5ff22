import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { BUILDS, jsonLines, ROOT } from "../support/world.ts";
import { condaPrograms, run } from "./support/cache.ts";
import { workingModel } from "./support/llama.ts";

test("SmolLM3-3B under Ollama solves most of ten small jobs", async (context) => {
  const ollama = join(await condaPrograms("ollama", "ollama=*=cpu*"), "ollama");
  const script = [Deno.execPath(), "run", "-A", "--no-check", join(ROOT, "tests/live/support/run-jobs.ts")];
  const onlyLoopback = ["--map-root-user", "--net", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh"];
  const { stdout } = await run("unshare", [
    ...onlyLoopback,
    ...script,
    ollama,
    await workingModel(),
    ...BUILDS.executable,
  ]);
  context.diagnostic(stdout);
  const results = jsonLines(stdout);
  assert.equal(results.length, 10);
  assert.ok(results.filter(({ solved }) => solved).length >= 6, stdout);
});

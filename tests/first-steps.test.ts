import assert from "node:assert/strict";
import { test } from "node:test";
import { scriptedModel } from "../lib/testing/scripted-model.ts";
import { calls, says } from "../lib/testing/steps.ts";
import { shellQuote } from "../lib/workspace/shell-quote.ts";
import { blocksIn } from "./support/manual.ts";
import { runIn } from "./support/releases.ts";
import { COMMAND } from "./support/windows.ts";
import { tempWorld } from "./support/world.ts";

test("the shell examples of First steps run as they are written, and the last undoes the task", async () => {
  const blocks = blocksIn("docs/first-steps.md", "sh");
  // The first builds a release, which the live suite does.
  const lines = blocks.slice(1).flatMap((text) => text.split("\n"));
  await using world = tempWorld({ "sum.js": "a - b\n" });
  world.git("init");
  await using model = await scriptedModel([
    says("It adds."),
    says("Nothing has changed."),
    calls("Bash", { command: "echo 'a + b' > sum.js" }),
    says("Fixed."),
  ]);
  const mercury = `mercury() { ${COMMAND.map(shellQuote).join(" ")} "$@"; }`;
  const contents = [];
  for (const line of lines) {
    const { code, stderr } = await runIn(world, ["sh", "-c", `${mercury}; ${line}`], { env: model.env });
    assert.equal(code, 0, `${line}: ${stderr}`);
    contents.push(world.read("sum.js"));
  }
  assert.deepEqual(contents.slice(-3), ["a + b\n", "a + b\n", "a - b\n"]);
});

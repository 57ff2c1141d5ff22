import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parseAnswer } from "../../../lib/features/hooks/answer.ts";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { runRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

/** Has the model write a file under some hooks. */
async function writeUnder(hooks) {
  await using world = tempWorld();
  world.settings({ events: { hooks } });
  world.write(join(world.home, ".bashrc"), "touch bashrc-ran");
  await using model = await scriptedModel([calls("Write", { file_path: "a", content: "x" }), says("Done.")]);
  await runRows(world, model, ["Go", "--mode", "flow"]);
  assert.equal(existsSync(world.path("bashrc-ran")), false);
  return { isWritten: existsSync(world.path("a")), result: model.lastToolResult() };
}

test("a block holds amid other text and after a failing exit", async () => {
  for (const run of [`echo Checking; echo '{"block":"no"}'`, `echo '{"block":"no"}'; exit 1`]) {
    const refused = { isWritten: false, result: "A hook refused this call: no" };
    assert.deepEqual(await writeUnder({ "tool.before": [{ run }] }), refused);
  }
});

test("a refusal is found however it is printed, and an allow only when it stands alone", () => {
  const read = (printed, event = "tool.before") => parseAnswer(printed, event);
  for (
    const printed of [
      `checking...{"block":"no"}`,
      `{"level":"info"}\r\n{\r\n  "block": "no"\r\n}\r\ndone {`,
      `{not json\n{"block":"no"}\n{"permission":"allow"}`,
      `{"block":"no","reason":"a key that is not read"}`,
    ]
  ) {
    assert.deepEqual([read(printed).block, read(printed).permission], ["no", undefined], printed);
  }
  assert.equal(read(`{"block":"do not run "rm" here"}`).block, `do not run "rm" here`);
  assert.equal(read(`{"permission":"deny"}`).block, "it gave no reason");
  assert.deepEqual(read(`saw {"input":{"block":"data"},"tool":"Draw"}`), {});
  assert.deepEqual(read(`Checking\n{"permission":"ask"}`), { permission: "ask" });
  assert.throws(() => read(`Checking echo\n{"permission":"allow"}`), /must be all that it prints/);
  assert.deepEqual(read(`Use {"context":"x"} here`, "session.start"), { context: `Use {"context":"x"} here` });
  assert.deepEqual(read(`Hello\n{"watch":["a"]}`, "session.start"), { context: "Hello", watch: ["a"] });
});

test("a failClosed hook that is mistyped blocks what it matches, and any other is dropped", async () => {
  const guard = { run: "true", failClosed: true };
  for (
    const hooks of [
      { "tool.before": [{ ...guard, timeout: "5" }] },
      { "tool.before": [{ ...guard, match: "write" }] },
      { "tool.before": [{ run: "true", failclosed: true }] },
      { "tool.befor": [guard] },
    ]
  ) {
    const { isWritten, result } = await writeUnder(hooks);
    assert.equal(isWritten, false, JSON.stringify(hooks));
    assert.match(result, /settings\.json" failed: the user must correct its entry/);
  }
  const spared = [{ ...guard, match: "Bash", timeout: "5" }, { run: "exit 2", timeout: "5" }, guard];
  assert.equal((await writeUnder({ "tool.before": spared })).isWritten, true);
});

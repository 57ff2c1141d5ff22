// Model-labelled lines, judged in a real repository. Each gives Flow's answer, default mode's, and the line.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { shellEffects } from "../../../lib/permissions/shell/effects.ts";
import { jsonLines } from "../../support/world.ts";
import { guardIn } from "../guards.ts";
import { shopProject } from "./project.ts";

const CASES = readFileSync(new URL("../../fixtures/shell/in-a-project.tsv", import.meta.url), "utf8")
  .trimEnd().split(/\r?\n/);

test("everyday lines ask in Flow and in default mode as they are labelled", async () => {
  await using world = shopProject();
  const [flow, usual] = ["flow", "default"].map((mode) => guardIn(world, { mode }).guard);
  const judged = CASES.map((row) => {
    const line = row.split("\t")[2];
    const effects = shellEffects(line, world.place());
    const { ask, decision } = flow.judge("Bash", effects);
    return [ask ?? decision, usual.judge("Bash", effects).decision, line].join("\t");
  });
  assert.deepEqual(judged.filter((row, index) => row !== CASES[index]), []);
});

test("what a script holds is named in the ask, and only a rule that spells the command out answers it", async () => {
  await using world = shopProject();
  const judged = (allow) =>
    guardIn(world, { mode: "flow", allow }).guard.judge("Bash", shellEffects("npm run ship", world.place()));
  assert.equal(
    judged(["Bash(npm run ship *)"]).reason,
    "`git push` is git that publishes or rewrites history, and `npm run ship` does that in the script ship.",
  );
  assert.equal(judged(["Bash(npm run ship)"]).decision, "allow");
});

test("inline code may not read what a rule denies, and a read adds no other ask", async () => {
  await using world = shopProject();
  const stdin = [
    `python3 -c "print(open('.env').read())"`,
    `node -p "fs.readFileSync(path.join('.', '.env'), 'utf8')"`,
    `python3 -c "from pathlib import Path; print(Path('.env').read_text())"`,
    { tool: "Eval", input: { language: "py", code: "import os\nos.system('cat .env')" } },
    { tool: "Eval", input: { language: "py", code: "open('/etc/hosts').read(); open('.envrc')" } },
  ].map((call) => JSON.stringify(call.tool ? call : { tool: "Bash", input: { command: call } })).join("\n");
  const rules = ["--block-tools", "Read(.env)", "--allowed-tools", "Eval(py)"];
  const { stdout } = await world.mercury(["permissions", "check", ...rules, "-"], { stdin });
  assert.deepEqual(jsonLines(stdout).map(({ decision }) => decision), ["deny", "deny", "deny", "deny", "allow"]);
});

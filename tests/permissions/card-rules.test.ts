// "Don't ask again" on a real card. The programs are stand-ins that do nothing, and the twins are only judged.
import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { calls, says } from "../../lib/testing/scripted-model.ts";
import { answered, chatWorld } from "../support/chatting.ts";
import { jsonLines, tempWorld } from "../support/world.ts";

const CASES = [
  ["npm publish --dry-run", "npm publish", "publish"],
  ["git checkout main", "git checkout -- .", "git"],
  ["rsync -a src/ out/", "rsync -a --delete src/ ~/notes/", "outside"],
];

test("a rule saved from a harmless command's card leaves its dangerous twin asking", async () => {
  await using standIns = tempWorld({ npm: "#!/bin/sh\n", rsync: "#!/bin/sh\n" });
  for (const name of ["npm", "rsync"]) chmodSync(standIns.path(name), 0o755);
  const script = [...CASES.map(([command]) => calls("Bash", { command })), says("Finished")];
  await using world = await chatWorld(script, { env: { PATH: `${standIns.project}:${standIns.env.PATH}` } });
  const { terminal } = world;
  world.write(join(world.home, "notes/a"), "");
  await terminal.submit("Go");
  for (const [command] of CASES) {
    await terminal.waitFor((screen) => screen.includes(`│ $ ${command}`) && screen.includes("2. Yes, and"));
    terminal.press("2", "enter");
  }
  await answered(terminal, "Finished");

  const stdin = CASES.flatMap(([line, twin]) => [line, twin])
    .map((command) => `${JSON.stringify({ tool: "Bash", input: { command } })}\n`).join("");
  for (const mode of ["default", "flow"]) {
    const { stdout } = await world.mercury(["permissions", "check", "--mode", mode, "-"], { stdin });
    assert.deepEqual(
      jsonLines(stdout).map(({ decision, ask }) => ask ?? decision),
      CASES.flatMap(([, , ask]) => ["allow", ask]),
      mode,
    );
  }
});

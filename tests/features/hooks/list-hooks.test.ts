import assert from "node:assert/strict";
import { test } from "node:test";
import { variablesIn } from "../../../lib/features/hooks/env-file.ts";
import { listHooks } from "../../../lib/features/hooks/list-hooks.ts";
import { matcherOf } from "../../../lib/features/hooks/matcher.ts";
import { argvOf } from "../../../lib/features/hooks/run-command.ts";
import { openSettings } from "../../../lib/settings/settings.ts";
import { bash } from "../../../lib/tools/shell/bash.ts";
import { tempWorld } from "../../support/world.ts";

test("managed hooks outlive the user's switch, and policy can turn off the rest or all", async () => {
  await using world = tempWorld();
  const table = (run) => ({ "turn.end": [{ run }] });
  function inForce(user, managed) {
    world.settings({ events: { hooks: table("user"), ...user } });
    world.write("policy/managed-settings.json", { events: { hooks: table("managed"), ...managed } });
    const settings = openSettings(world.place(), { managedFolder: world.path("policy"), warn: assert.fail });
    const extension = { id: "a@b", root: "/a", hooks: table("extension") };
    return listHooks(settings, [extension], assert.fail).map(({ text }) => text);
  }
  assert.deepEqual(inForce({}, {}), ["extension", "user", "managed"]);
  assert.deepEqual(inForce({ disabled: true }, {}), ["managed"]);
  assert.deepEqual(inForce({}, { managedOnly: true }), ["managed"]);
  assert.deepEqual(inForce({ disabled: false }, { disabled: true }), []);
});

test("match takes names, a regular expression or permission rules", async () => {
  await using world = tempWorld();
  const toolEnv = {
    place: world.place(),
    scratch: world.root,
    shellFolder: world.project,
    secrets: new Map(),
    childEnv: () => world.env,
  };
  async function matches(match, name, command) {
    const effects = command ? await bash.effects({ command }, toolEnv) : [];
    return matcherOf(match, "tool.before")(name, toolEnv, { tool: { name }, effects });
  }
  const cases = [
    [true, "Edit|Write", "Write"],
    [false, "Edit|Write", "TodoWrite"],
    [true, "^mcp__.*__(get|list)", "mcp__db__list_rows"],
    [true, "mcp__.*", "mcp__db__query"],
    [true, "mcp__db", "mcp__db__query"],
    [true, "Web(Fetch|Search)", "WebSearch"],
    [true, "Write|Bash(git push *)", "Bash", "cd . && env A=1 git push origin"],
    [false, "Write|Bash(git push *)", "Bash", "git status"],
    [true, "Edit(*.lock)", "Bash", "echo > a.lock"],
  ];
  for (const [expected, ...given] of cases) assert.equal(await matches(...given), expected, given.join(" on "));
  assert.equal(matcherOf(".env", "file.changed")(world.path(".envrc"), toolEnv), false);
  assert.throws(() => matcherOf("bash", "tool.before"), /spelled Bash/);
  assert.throws(() => matcherOf("x", "turn.start"), /nothing to match/);
});

test("the variables' file is read as people write it", () => {
  const text = "# a comment\r\nA=x=y # z\r\nexport PATH=\"$PATH:${A}\"\nB='$A'\nC=\n";
  assert.deepEqual(variablesIn(text, { PATH: "/bin" }), { A: "x=y # z", PATH: "/bin:x=y # z", B: "$A", C: "" });
});

test("PowerShell reads an extension's values from its environment", () => {
  const hook = { text: "echo ${option.who}", entry: { shell: "powershell" }, extension: {} };
  const argv = argvOf(hook, { platform: "win32", env: {} });
  assert.deepEqual([argv[0], argv.at(-1).split("\n")[0]], ["powershell.exe", "echo ${env:MERCURY_OPTION_WHO}"]);
});

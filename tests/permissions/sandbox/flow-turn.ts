import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { runRows } from "../../support/run.ts";

export const bash = (command, more) => calls("Bash", { command, ...more });

/** A headless turn of these steps, in Flow unless told otherwise. A string is a command. */
export async function turn(world, steps, { flags = ["--mode", "flow"], ...options } = {}) {
  await using model = await scriptedModel([
    ...steps.map((step) => (typeof step === "string" ? bash(step) : step)),
    says("Done."),
  ]);
  const run = await runRows(world, model, ["Go", ...flags], options);
  return { ...run, statuses: run.ofType("tool_result").map(({ status }) => status), results: model.toolResults() };
}

/** Makes the project a clone with a branch `origin/topic`, and gives the home a name to commit under. */
export function cloned(world) {
  world.write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n");
  world.git("init", "../origin");
  world.git("-C", "../origin", "commit", "--allow-empty", "-m", "First");
  world.git("-C", "../origin", "branch", "topic");
  world.git("init");
  world.git("remote", "add", "origin", "../origin");
  world.git("pull", "origin", "topic");
  world.git("fetch");
}

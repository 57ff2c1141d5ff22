import type { Tool } from "../tool.ts";
import { TRAITS } from "../traits.ts";
import { bashScript, mayMove, mayStartJobs } from "./bash-script.ts";
import { findBash } from "./find-bash.ts";
import { type Abilities, type Shell, shellTool } from "./shell-tool.ts";

export const BASH: Shell = {
  traits: TRAITS.Bash,
  description: "Run a bash command, with no terminal or stdin. A cd carries to later calls; variables do not. "
    + "Jobs end with the session.",
  source: "shell",
  mayMove,
  effects: async (command, place) => (await import("../../permissions/shell/effects.ts")).shellEffects(command, place),
  launch(command, env, platform) {
    const { words, input } = bashScript(command.text, platform, command.reportFolder ?? false, command.keepsStderr);
    return { argv: [findBash(env, platform), ...words], input, startsJobs: mayStartJobs(command.text) };
  },
};

const made = new Map<string, Tool>();

/** Bash with no field that the session cannot honour. */
export function bashFor(abilities: Abilities): Tool {
  const key = `${abilities.sandboxed} ${abilities.background}`;
  if (!made.has(key)) made.set(key, shellTool(BASH, abilities));
  return made.get(key)!;
}

export const bash: Tool = bashFor({ sandboxed: false, background: true });

import { MercuryError } from "../../protocol/errors.ts";
import type { Settings } from "../../settings/settings.ts";
import { childEnv } from "../../tools/child-env.ts";
import { bashCommand } from "../../tools/shell/find-bash.ts";
import type { Place } from "../../workspace/place.ts";
import { runProgram } from "../../workspace/processes.ts";
import type { WorktreeSetup } from "./open-worktree.ts";

const SHOWN_OUTPUT = 2000;

/** What the `workspace.worktree` settings ask of a new worktree. */
export function worktreeSetup(place: Place, settings: Settings, signal: AbortSignal): WorktreeSetup {
  const { prepare: command, ...folders } = settings.values.workspace?.worktree ?? {};
  return {
    ...folders,
    trusted: settings.trustsCode,
    signal,
    warn: (text) => settings.warn(text),
    async prepare({ cwd }, isTrusted) {
      if (command === undefined) return;
      // Even the user's own command, such as `npm ci`, runs whatever the checked-out files say.
      if (!isTrusted) return settings.warn(`Skipped workspace.worktree.prepare: the code in "${cwd}" is not trusted`);
      const env = childEnv(place.env, settings.values, false);
      const argv = bashCommand(command, place);
      const { code, stdout, stderr } = await runProgram(argv, { cwd, env, signal });
      if (signal.aborted) throw new MercuryError("its setup was interrupted", "interrupt");
      const output = (stdout + stderr).slice(-SHOWN_OUTPUT).trim();
      if (code !== 0) throw new MercuryError(`workspace.worktree.prepare exited ${code}; fix or remove it\n${output}`);
    },
  };
}

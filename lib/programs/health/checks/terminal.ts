import { runtime } from "#runtime";
import { messageOf } from "../../../protocol/errors.ts";
import { findBash } from "../../../tools/shell/find-bash.ts";
import { startProcess } from "../../../workspace/processes.ts";
import { type Check, type Finding, off, ok } from "../check.ts";
import type { HealthContext } from "../context.ts";

async function checkTerminal({ place: { cwd, platform }, childEnv: env, signal }: HealthContext): Promise<Finding> {
  if (!runtime.hasTerminals) {
    return off(`the ${runtime.name} build has no pseudo-terminal; the executable has Terminal`);
  }
  try {
    const argv = [findBash(env, platform), "--norc", "-c", "[ -t 0 ]"];
    const { code } = await (await startProcess(argv, { cwd, env, signal, terminal: { columns: 80, rows: 24 } })).exited;
    return code === 0 ? ok("a command ran in a pseudo-terminal") : off(`a command found no terminal (exit ${code})`);
  } catch (error) {
    return off(messageOf(error));
  }
}

export const TERMINAL: Check = { id: "terminal", label: "Terminal", probe: "functional", run: checkTerminal };

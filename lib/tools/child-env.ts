import { isKeyVariable } from "../providers/families.ts";
import type { SettingsValues } from "../settings/schema.ts";
import type { Env } from "../workspace/place.ts";

/** With nobody watching, a prompt or a pager would only wait for ever. The user's own values win. */
const UNATTENDED = { GIT_TERMINAL_PROMPT: "0", PAGER: "cat", GIT_PAGER: "cat" };

/** So would an editor, and people set one for themselves, not for a run. */
const NO_EDITOR = { GIT_EDITOR: "true", GIT_SEQUENCE_EDITOR: "true", EDITOR: "true", VISUAL: "true" };

/** Set for every program that a session starts, so that a Mercury among them does not take its prompt for the user's. */
export const CHILD_VARIABLE = "MERCURY_SESSION_CHILD";
/** The folder of a session that trusts its code, for which `--trust` has no saved grant to show. */
export const TRUSTED_VARIABLE = "MERCURY_SESSION_TRUSTS";

/** The environment of the programs that an agent runs: the user's own, less the providers' keys. */
export function childEnv(env: Env, { environment }: SettingsValues, attended: boolean): Env {
  const passes = (name: string) => !isKeyVariable(name) || environment?.passthrough?.includes(name);
  const all = {
    ...(attended ? env : { ...UNATTENDED, ...env, ...NO_EDITOR }),
    ...environment?.values,
    [CHILD_VARIABLE]: "1",
  };
  return Object.fromEntries(Object.entries(all).filter(([name]) => passes(name)));
}

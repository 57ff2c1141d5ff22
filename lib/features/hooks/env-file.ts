// What a hook has written to MERCURY_ENV_FILE.
import { bashCommand } from "../../tools/shell/find-bash.ts";
import type { Env, Place } from "../../workspace/place.ts";
import { runProgram } from "../../workspace/processes.ts";

/** Lists the variables, runs its input, and lists them again. It needs no more than bash 3.2. */
const SCRIPT = `
_list() {
  for _name in $(compgen -e); do printf '%s=%s\\0' "$_name" "\${!_name}"; done >&97
  if [ -x /usr/bin/cygpath ]; then printf 'PATH=%s\\0' "$(/usr/bin/cygpath -wp "$PATH")" >&97; fi
}
_script=$(cat); exec 97>&1 1>&2; _list; printf '\\0' >&97
trap 'set +aeu; IFS=$'"'\\n'"'; _list' EXIT; set -a; eval "$_script"`;

const SHELLS_OWN = /^(_|PWD|OLDPWD|SHLVL|IFS)$/;

const variablesOf = (listing = "") =>
  new Map(listing.split("\0").filter(Boolean).map((line) => line.split(/=(.*)/s, 2) as [string, string]));

/** The variables that bash sets or changes when it reads a text. */
export async function sourcedVariables(text: string, place: Place, env: Env, signal: AbortSignal) {
  if (!text.trim()) return {};
  const input = text.replaceAll("\r\n", "\n");
  const { stdout } = await runProgram(bashCommand(SCRIPT, place), { cwd: place.cwd, env, input, signal });
  const [before, after] = stdout.split("\0\0").map(variablesOf);
  const changed = [...after ?? []].filter(([name, value]) => before?.get(name) !== value && !SHELLS_OWN.test(name));
  return Object.fromEntries(changed);
}

/** A PowerShell hook writes `NAME=value` lines. Quotes around a value go, and `$NAME` is expanded inside double ones. */
export function variablesIn(text: string, env: Env): Record<string, string> {
  const variables: Record<string, string> = {};
  const valueOf = (_: string, braced?: string, name = braced!) => variables[name] ?? env[name] ?? "";
  for (const [, name, quote, value] of text.matchAll(/^(?:export +)?([A-Za-z_]\w*)=(["']?)([^\0\r\n]*)\2$/gm)) {
    variables[name!] = quote === "\"" ? value!.replace(/\$(?:\{(\w+)\}|(\w+))/g, valueOf) : value!;
  }
  return variables;
}

import { dirname, join } from "node:path";
import { runIn } from "../../support/releases.ts";
import { condaPrograms } from "./cache.ts";

const PWSH = join(await condaPrograms("powershell"), "pwsh");
const QUIET = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off", NO_COLOR: "1" };

/** Runs a script in PowerShell 7 for Linux. `wrapper` is the words to start that with. */
export function pwsh(world, script, env = {}, wrapper = []) {
  world.write("script.ps1", script);
  const settings = {
    ...QUIET,
    DOTNET_ROOT: join(dirname(PWSH), "../lib/dotnet"),
    PATH: `${dirname(PWSH)}:${env.PATH ?? world.env.PATH}`,
  };
  return runIn(world, [...wrapper, PWSH, "-NoProfile", "-File", "script.ps1"], { env: { ...env, ...settings } });
}

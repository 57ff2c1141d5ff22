import { existsSync } from "node:fs";
import { placesOfProgram } from "../../workspace/find-program.ts";
import { pathsOf, type Place } from "../../workspace/place.ts";

/** Its parser runs before anything is approved, so a project must not supply it. */
export function findPowerShell(place: Place): string | undefined {
  const inside = place.cwd + pathsOf(place.platform).sep;
  const isOurs = (path: string) => existsSync(path) && (place.cwd === place.userHome || !path.startsWith(inside));
  const names = place.platform === "win32" ? ["pwsh.exe", "powershell.exe"] : ["pwsh"];
  return names.flatMap((name) => placesOfProgram(name, place)).find(isOurs);
}

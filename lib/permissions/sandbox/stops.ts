// Telling from a program's output that the sandbox has stopped it. The system itself reports nothing.
import { isAbsolute } from "node:path";
import type { Platform } from "../../workspace/place.ts";
import { realPath } from "../../workspace/real-path.ts";
import type { Stop } from "./confinement.ts";
import { accessAt, type Plan } from "./plan.ts";

const REFUSED = /^.*(read-only file ?system|\bEROFS:).*$/gim;
const REFUSED_ON_MAC = /^.*(operation not permitted|\bEPERM:).*$/gim;
const GIT_SETTINGS = /could not (write|lock) config file/;

/** What a sandbox also denies: moving what it holds in place, a rename between two of its mounts, and becoming root. */
const SIDE_EFFECTS =
  /\.(git|mercury)\b.*resource busy|EBUSY.*\.(git|mercury)\b|resource busy.*\.(git|mercury)\b|"no new privileges"|newuidmap|(os error 18|Errno 18\]|EXDEV:)/i;

const PATH = /(?<=['"`‘])\/[^'"`’]+|(?<=^|\s)\/[^\s:,'"]+/g;
const CLIMBING_PATH = /(?<=['"`‘])\.\.\/[^'"`’]+/;

export function findStop(output: string, plan: () => Plan, platform: Platform): Stop | undefined {
  if (GIT_SETTINGS.test(output) && /busy|read-only|not permitted/i.test(output)) return { isGitSettings: true };
  for (const [line] of output.matchAll(platform === "darwin" ? REFUSED_ON_MAC : REFUSED)) {
    const paths = (line.slice(0, 2000).match(PATH) ?? []).filter(isAbsolute);
    const drawn = plan();
    const target = paths.findLast((path) => accessAt(drawn, realPath(path, platform)) !== "write");
    const climbing = CLIMBING_PATH.exec(line)?.[0];
    if (!target && climbing) return { target: climbing };
    // A line that names only what can be written is the program's own text, such as a test's. It may name the script.
    if (target || paths.length === 0 || /^\/\S+: (line )?\d+:/.test(line)) return { target };
  }
  return SIDE_EFFECTS.test(output) ? {} : undefined;
}

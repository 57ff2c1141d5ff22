// Which sessions may share a process: those that agree on all that a process has only one of.
import type { DaemonParams } from "../../protocol/daemon.ts";
import { type Env, pathsOf, type Platform } from "../../workspace/place.ts";
import type { ResourceLimits } from "../../workspace/resource-limits.ts";

/** What the runtime, the loader or the C library reads for itself, from the environment that the process began with. */
const PROCESS_WIDE = new RegExp(
  "^(HOME|USERPROFILE|SYSTEMROOT|TZ|TZDIR|LANG|LANGUAGE|LC_.*|(HTTPS?|ALL|NO)_PROXY|(SSL|OPENSSL)_.*"
    + "|(NODE|BUN|DENO|JSC|UV|LD|DYLD|MALLOC|MIMALLOC|GLIBC|ICU|RES)_.*|LOCALDOMAIN|HOSTALIASES)$",
  "i",
);
/** A terminal passes these to ssh under a locale's name, and some differ in every tab. */
const NOT_A_LOCALE = /^LC_(TERMINAL|EXTRATERM|BYOBU)/;

/** Variables that hold a path or a list of them. A relative one is read from the process's folder. */
const NAMES_PATHS = /^PATH$|_(FILE|DIR|HOME|CONFIG|PATH|CERTS|CREDENTIALS)$/i;
const IS_READ_BY_US = /^(PATH$|AWS_|GOOGLE_|CLOUDSDK_|NODE_EXTRA_|SSL_|XDG_|CLAUDE_|CODEX_|GEMINI_|CHROME_|MERCURY_)/i;

/** The `ulimit`s on processor time and memory. Sessions that shared one would use it up together. */
const BUDGETS = ["t", "v", "d"];

/** Open files for one session: its journal and locks, and the pipes of its commands and servers. */
const FILES_EACH = 64;

/** What a shared runner is started with. Sessions share one when these are equal. */
export interface Footing extends Pick<DaemonParams<"session/open">, "command" | "umask" | "limits"> {
  env: Env;
  /** Set only when it matters. */
  cwd?: string;
}

function hardLimit(limits: ResourceLimits, letter: string): number {
  const [, hard = "unlimited"] = limits[letter] ?? [];
  return hard === "unlimited" ? Infinity : Number(hard);
}

/** How many sessions one process can hold. The runtime raises its limit on open files to the hard one. */
export const seatsOn = ({ limits = {} }: Footing): number => Math.floor(hardLimit(limits, "n") / FILES_EACH);

function hasRelativePath(env: Env, platform: Platform): boolean {
  const { delimiter, isAbsolute } = pathsOf(platform);
  return Object.entries(env).some(([name, value]) =>
    NAMES_PATHS.test(name) && IS_READ_BY_US.test(name)
    && value?.split(delimiter).some((path) => path && !isAbsolute(path))
  );
}

/** Nothing for a session that needs a process of its own. `own` are the daemon's limits. */
export function footingOf(
  { command, umask, limits = {}, env, cwd }: Omit<DaemonParams<"session/open">, "options">,
  own: ResourceLimits,
  platform: Platform,
): Footing | undefined {
  const hasBudget = BUDGETS.some((letter) => (limits[letter]?.[0] ?? "unlimited") !== "unlimited");
  // Only a runner that starts can find that a limit cannot be raised, and say so.
  const asksMore = Object.keys(limits).some((letter) => hardLimit(limits, letter) > hardLimit(own, letter));
  if (hasBudget || asksMore) return undefined;
  const processWide = Object.entries(env).filter(([name]) => PROCESS_WIDE.test(name) && !NOT_A_LOCALE.test(name));
  return {
    command,
    umask,
    limits,
    env: Object.fromEntries(processWide.sort()),
    cwd: hasRelativePath(env, platform) ? cwd : undefined,
  };
}

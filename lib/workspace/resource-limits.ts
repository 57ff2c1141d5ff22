// A process's `ulimit`s. Only a shell can read and set them on every POSIX system.
import { runtime } from "#runtime";
import type { Place } from "./place.ts";

/** The letters of `ulimit`. The limit on processes is `u` to bash and `p` to dash, and a shell skips one it lacks. */
const LETTERS = "c d f l m n p s t u v";
const READ = `for x in ${LETTERS}; do printf '\\n%s\\n' $x; ulimit -S -$x; ulimit -H -$x; done`;

/** By letter, the soft limit and the hard. */
export type ResourceLimits = Record<string, [string, string]>;

let own: Promise<ResourceLimits> | undefined;

/** Those that this process hands to a child. */
export const ownLimits = (place: Place): Promise<ResourceLimits> => own ??= readLimits(place);

async function readLimits({ platform }: Place): Promise<ResourceLimits> {
  if (platform === "win32") return {};
  let stdout = "";
  const onStdout = (chunk: Uint8Array) => void (stdout += String.fromCharCode(...chunk));
  // It ends by itself at once, and `runProgram` would give every window a watchdog for it.
  await (await runtime.spawn(["/bin/sh", "-c", READ], { cwd: "/", env: {}, onStdout })).drained;
  const found = stdout.matchAll(/^([a-z])\n(\d+|unlimited)\n(\d+|unlimited)$/gm);
  return Object.fromEntries([...found].map(([, letter, soft, hard]) => [letter, [soft, hard]]));
}

/** A command that runs under the `wanted` limits. Only root can raise a hard one, so it says when it could not. */
export function underLimits(argv: string[], wanted: ResourceLimits, own: ResourceLimits, remedy: string): string[] {
  const steps = Object.entries(wanted).filter(([x, pair]) => own[x] && String(own[x]) !== String(pair)).map(
    ([x, [soft, hard]]) => {
      const complaint = `echo "Cannot raise ulimit -${x} to ${soft}; $0"`;
      const asNear = `ulimit -S -${x} ${soft} || { ulimit -S -${x} ${own[x]![1]}; ${complaint} >&3; }`;
      return `{ ulimit -${x} ${hard}; ${asNear}; } 3>&2 2>/dev/null`;
    },
  );
  return steps.length === 0 ? argv : ["/bin/sh", "-c", [...steps, "exec \"$@\""].join("\n"), remedy, ...argv];
}

// A small shell that waits for us to die, even by SIGKILL, and then ends our children. Not for Windows.
import { runtime } from "#runtime";
import type { Spawned } from "../runtime/runtime.ts";

/**
 * Reads rows of pid, parent, group and session, and prints the groups of the roots and their descendants. A root is a
 * group, or a marked process, whose group's leader may have ended.
 */
const DESCENDANTS = `function isRoot(number) { return index(roots, " " number " ") }
{ parent[$1] = $2; group[$1] = $3; if (isRoot($1) || isRoot($3) || isRoot($4)) ours[$1] }
END { for (pid in group) { for (up = pid; !(up in ours) && parent[up] > 1 && up != parent[up];) up = parent[up]
  if (up in ours) print group[pid] } }`;

/**
 * Each line of its input replaces the last, and the input ends when we do. A mark finds, where there is a /proc, a
 * child whose number we had not yet learnt. A daemon that has left both our sessions and our family is not ours.
 * Each signal has a search of its own, since a process may start between a search and its signal.
 */
const SCRIPT = `while read -r line; do watched=$line; done
[ -n "$watched" ] || exit
table() {
  if [ -d /proc/self ]; then cat /proc/[0-9]*/stat | sed 's/ (.*) . / /'; else ps -axo pid=,ppid=,pgid=; fi
}
signal() {
  for each in $watched; do
    case $each in
      -*) groups="$groups \${each#-}" ;;
      *) groups="$groups $(echo $(grep -lsF "$each" /proc/[0-9]*/environ | cut -d/ -f3))" ;;
    esac
  done
  groups="$groups $(table | awk -v roots="$(echo x $groups x)" '${DESCENDANTS}')"
  for each in $groups; do [ "$each" -gt 1 ] && kill -s $1 -- -$each; done
}
signal TERM; sleep 1; signal KILL`;

let starting: Promise<unknown> | undefined;
let watchdog: Spawned | undefined;

/** Starts the watchdog, once. Where it cannot start, children still end at any exit that we see coming. */
export function startWatchdog(): Promise<unknown> {
  const options = { cwd: "/", env: { PATH: "/usr/bin:/bin" }, stdin: true };
  return starting ??= runtime.spawn(["/bin/sh", "-c", SCRIPT, "mercury-watchdog"], options).then((child) => {
    watchdog = child;
    child.unref();
  }, () => {});
}

/** Says what to end: process groups, with their descendants, and starting children that have one of these marks. */
export function tellWatchdog(groups: number[], marks: string[]): void {
  watchdog?.write(`${[...groups.map((group) => -group), ...marks].join(" ")}\n`);
}

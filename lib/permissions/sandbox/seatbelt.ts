import type { Plan } from "./plan.ts";

const OPENING = [
  "(version 1)",
  "(allow default)",
  "(deny file-write*)",
  "(allow file-write* (regex #\"^/dev/(null|zero|tty|ptmx|dtracehelper|stdout|stderr|fd/[0-9]+|ttys[0-9]+)$\"))",
];

const CLAUSES = { write: "allow file-write*", read: "deny file-write*", none: "deny file-read* file-write*" };

/** The arguments that have macOS's `sandbox-exec` run a program under a plan. Paths travel as parameters, unquoted. */
export function seatbeltArguments(plan: Plan): string[] {
  const clauses = plan.map(({ access }, index) => `(${CLAUSES[access]} (subpath (param "PATH_${index}")))`);
  // Renaming a folder would carry what is read-only inside it to a path that no clause names.
  const pins = plan.map((_, index) => `(deny file-write-unlink (literal (param "PATH_${index}")))`);
  const parameters = plan.flatMap(({ path }, index) => ["-D", `PATH_${index}=${path}`]);
  return ["-p", [...OPENING, ...clauses, ...pins].join("\n"), ...parameters];
}

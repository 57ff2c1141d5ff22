import type { Env, Platform } from "../../workspace/place.ts";

/** Once encoded, a longer command could pass Linux's limit of 128 KiB for one argument. */
const MAX_ARGUMENT_CHARS = 30_000;

/** Needs no program but bash. A NUL ends the command, so one that arrives cut short is not run. */
const READ_AND_RUN = "IFS= read -r -d '' mercury_command || { echo 'Nothing ran: bash did not get the whole command'; "
  + "exit 126; }; eval -- \"$mercury_command\"";

/** The environment of a command. It holds nothing that could send `cd` anywhere but where it was judged to go. */
export function shellEnv(childEnv: Env, folder: string): Env {
  const { CDPATH: _searched, OLDPWD: _previous, ...env } = childEnv;
  return { ...env, PWD: folder };
}

/** Whether a command may change folder. One that does so in a way that this misses just does not carry it. */
export const mayMove = (command: string) => /(^|[\s;&|({])(cd|pushd|popd)($|[\s;&|)}])/.test(command);

/** Whether a command holds an `&` that is not part of `&&` or of a redirection. */
export const mayStartJobs = (command: string) => /(?<![&<>|])&(?![&>])/.test(command);

/**
 * How to hand a command to bash 3.2 or later, with all its output on stdout unless it `keepsStderr`. With
 * `reportFolder`, the shell ends by writing a NUL and its folder to stderr.
 */
export function bashScript(command: string, platform: Platform, reportFolder: boolean, keepsStderr = false) {
  const pwd = platform === "win32" ? "pwd -W" : "pwd -P";
  const report = `exec 97>&2; trap '{ printf "\\0"; ${pwd} || :; } 2>/dev/null >&97' EXIT; `;
  // Windows has a short command line, and Git Bash has its own way of unquoting it.
  const isPiped = platform === "win32" || command.length > MAX_ARGUMENT_CHARS;
  // Given as it is, a last command replaces the shell, which spares a fork.
  const script = isPiped ? READ_AND_RUN : command;
  // Without --norc, a bash whose stdin is a socket takes itself for a remote shell and runs ~/.bashrc.
  const words = [
    "--norc",
    "-c",
    `${reportFolder ? report : ""}${keepsStderr ? "" : "exec 2>&1; "}${script}`,
    "bash",
  ];
  return { words, input: isPiped ? `${command}\0` : undefined };
}

// Which program will read the keys that a terminal is sent. The system is asked, since one program starts another.
import { readFileSync, readlinkSync } from "node:fs";
import { attempt } from "../../protocol/errors.ts";
import type { Place } from "../../workspace/place.ts";
import { processTable, statFields, withDescendants } from "../../workspace/process-table.ts";
import { type Child, runProgram } from "../../workspace/processes.ts";

export interface Reader {
  /** A `hidden` shell is on another machine or in a container, or is one that this system tells nothing about. */
  kind: "shell" | "hidden" | "program";
  /** Where the shell is. For a program, that is the shell which gets whatever keys it leaves unread, if there is one. */
  folder?: string;
}

export interface Member {
  pid: number;
  argv: string[];
  /** Whether its group has the keyboard. */
  isInFront: boolean;
}

const nameOf = (program = "") => program.replace(/^.*[\\/]|^-|\.exe$/g, "");

/** Whether a shell takes its commands from the keyboard, and not from a script. */
export function isInteractiveShell([program, ...args]: readonly string[]): boolean {
  if (nameOf(program) === "busybox") return isInteractiveShell(args);
  if (!/^((r?ba|da|z|m?k|a|fi|t?c|pw)?sh|powershell|cmd|nu)$/.test(nameOf(program))) return false;
  const words = args.filter((_, at) => !/^([-+]\w*[oO]|--rcfile|--init-file)$/.test(args[at - 1] ?? ""));
  if (words.some((word) => /^-[a-z]*c[a-z]*$/.test(word))) return false;
  const script = words.find((word) => !/^[-+]/.test(word));
  return script === undefined || script.startsWith("/dev/") || words.some((word) => /^-[a-z]*s[a-z]*$/.test(word));
}

/** Whether a line ends by starting a shell for the keyboard, as `cd app && PS1='$ ' bash --norc` does. */
export function opensShell(line: string): boolean {
  const words = line.trim().split(/&&|[;\n]/).at(-1)!.replace(/^(\s*(exec\s|env\s|\w+=('[^']*'|"[^"]*"|\S*)))*/, "");
  return isInteractiveShell(words.trim().replace(/^"?\$SHELL"?/, "sh").split(/\s+/));
}

const RELAYS = /^(ssh|mosh-client|telnet|tmux|screen|zellij|docker|podman|nerdctl|kubectl|oc|lxc|incus|adb|wsl)$/;

/** The member that will read the keys. A relay that takes whole lines is asking for a password, or a yes. */
export function readerAmong(members: readonly Member[], readsKeys: boolean): { kind: Reader["kind"]; shell?: Member } {
  const shells = members.filter(({ argv }) => isInteractiveShell(argv));
  const shell = shells.findLast(({ isInFront }) => isInFront);
  if (shell) return { kind: "shell", shell };
  const isRelayed = readsKeys && members.some(({ argv, isInFront }) => isInFront && RELAYS.test(nameOf(argv[0])));
  return isRelayed ? { kind: "hidden" } : { kind: "program", shell: shells.at(-1) };
}

/** For a command that has yet to start, or where the system cannot be asked. */
export function likelyReader(command: string, folder: string | undefined): Reader {
  const argv = command.trim().split(/\s+/);
  if (!isInteractiveShell(argv)) return { kind: "program" };
  return folder ? { kind: "shell", folder } : { kind: "hidden" };
}

export async function readerOf(child: Child, command: string, place: Place): Promise<Reader> {
  if (place.platform === "win32") return likelyReader(command, undefined);
  const rows = withDescendants(processTable(), ({ pid, session }) => pid === child.pid || session === child.pid);
  const pids = rows.map(({ pid }) => pid);
  const members = place.platform === "linux" ? pids.flatMap(procMember) : await psMembers(pids, place);
  const { kind, shell } = readerAmong(members, child.readsKeys?.() ?? true);
  if (!shell) return { kind };
  const folder = await folderOf(shell.pid, place);
  return folder ? { kind, folder } : { kind: "hidden" };
}

function procMember(pid: number): Member[] {
  return attempt(() => {
    const [, , group, , , front] = statFields(pid);
    const argv = readFileSync(`/proc/${pid}/cmdline`, "utf8").replace(/\0$/, "").split("\0");
    return [{ pid, argv, isInFront: group === front || front === "-1" }];
  }) ?? [];
}

/** Reads the output of `ps -o pid=,pgid=,tpgid=,args=`. */
export function membersIn(output: string): Member[] {
  return [...output.matchAll(/^ *(\d+) +(\d+) +(-?\d+) +(.*)/gm)].map(([, pid, group, front, args = ""]) => (
    { pid: Number(pid), argv: args.trim().split(" "), isInFront: group === front }
  ));
}

async function psMembers(pids: number[], { env }: Place): Promise<Member[]> {
  const words = ["/bin/ps", "-o", "pid=,pgid=,tpgid=,args=", "-p", pids.join(",")];
  return membersIn((await runProgram(words, { cwd: "/", env })).stdout);
}

async function folderOf(pid: number, { platform, env }: Place): Promise<string | undefined> {
  if (platform === "linux") return attempt(() => readlinkSync(`/proc/${pid}/cwd`));
  const { stdout } = await runProgram(["/usr/sbin/lsof", "-a", "-d", "cwd", "-Fn", "-p", String(pid)], {
    cwd: "/",
    env,
  });
  return /^n(\/.*)/m.exec(stdout)?.[1];
}

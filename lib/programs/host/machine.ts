// One way to drive this computer and one behind SSH. Scripts travel on standard input, never as arguments.
import { MercuryError } from "../../protocol/errors.ts";
import { isKeyVariable } from "../../providers/families.ts";
import type { Place } from "../../workspace/place.ts";
import { startProcess } from "../../workspace/processes.ts";
import type { Disk } from "../bank/verify.ts";
import { type Box, type Site, THIS_COMPUTER } from "./boxes.ts";
import { posixShell } from "./shells/posix.ts";
import { ABSENT, type Shell } from "./shells/shell.ts";
import { windowsShell } from "./shells/windows.ts";
import { SSH_FAILED, sshCommand } from "./ssh.ts";

/** Whatever is printed ahead of this is a login script's greeting. */
const MARK = "--mercury-host--";
const PROGRAMS = ["ollama", "llama-server", "ssh", "curl", "brew", "winget", "conda"] as const;
const MANAGERS = ["systemd", "launchd", "task"] as const;
const MIB = 1024 * 1024;

export type Program = (typeof PROGRAMS)[number];

export interface Survey extends Site {
  /** In bytes: its RAM or its largest GPU, whichever is more. */
  memory: number;
  /** The paths of those that are installed. */
  programs: Partial<Record<Program, string>>;
}

export class UnreachableBox extends MercuryError {}

export class Machine implements Disk {
  readonly os: "linux" | "darwin" | "windows";
  readonly shell: Shell;

  constructor(readonly box: Box, private readonly place: Place, private readonly signal?: AbortSignal) {
    this.os = box.ssh?.os ?? (place.platform === "win32" ? "windows" : place.platform);
    this.shell = this.os === "windows" ? windowsShell : posixShell;
  }

  static here(place: Place, signal?: AbortSignal): Machine {
    return new Machine({ name: THIS_COMPUTER }, place, signal);
  }

  /** Gives what a script printed, or undefined when it exits as `ABSENT`. `action` follows the word "Cannot". */
  async run(action: string, script: string, onLine?: (line: string) => void): Promise<string | undefined> {
    const { ssh, name } = this.box;
    const [stdout, stderr] = [collector(onLine), collector()];
    const child = await startProcess([...(ssh ? sshCommand(ssh, ["-T"]) : []), ...this.shell.reader], {
      cwd: this.place.userHome,
      env: Object.fromEntries(Object.entries(this.place.env).filter(([name]) => isHandedDown(name))),
      input: this.shell.whole(MARK, script),
      signal: this.signal,
      onStdout: stdout.take,
      onStderr: stderr.take,
    });
    const { code } = await child.exited;
    this.signal?.throwIfAborted();
    const cause = stderr.text.trim().split(/\r?\n/).slice(-3).join(" ") || `it exited ${code}`;
    if (ssh && code === SSH_FAILED) {
      throw new UnreachableBox(
        `Cannot reach the box "${name}": ${cause}; check that ssh logs in to ${ssh.host} without asking anything`,
      );
    }
    const printed = stdout.text.split(new RegExp(`${MARK}\r?\n`))[1];
    if (printed === undefined) {
      throw new MercuryError(`Cannot run a script on ${name}: ${cause}; check that its system is ${this.os}`);
    }
    if (code === 0) return printed;
    if (code !== ABSENT) throw new MercuryError(`Cannot ${action} on ${name}: ${cause}`);
  }

  /** The words that run one of our own fixed lines there. */
  commandFor(line: string, hasTerminal: boolean): string[] {
    const { ssh } = this.box;
    return [...(ssh ? sshCommand(ssh, [hasTerminal ? "-t" : "-T"]) : []), ...this.shell.typed(line, Boolean(ssh))];
  }

  async survey(): Promise<Survey> {
    const lines = (await this.run("look around", this.shell.survey(PROGRAMS)) ?? "").split(/\r?\n/);
    const all = (name: string) =>
      lines.filter((line) => line.startsWith(`${name}=`)).map((line) => line.slice(name.length + 1));
    const gpus = all("gpu").map((mebibytes) => Number(mebibytes) * MIB || 0);
    return {
      home: all("home")[0] ?? "",
      manager: MANAGERS.find((name) => all("manager").includes(name)) ?? "detached",
      memory: Math.max(Number(all("memory")[0]) || 0, ...gpus),
      programs: Object.fromEntries(PROGRAMS.map((name) => [name, all(name)[0] || undefined])),
    };
  }

  /** The bytes that a folder could come to hold. */
  async room(folder: string): Promise<number> {
    const figures = (await this.run(`measure "${folder}"`, this.shell.room(folder)))?.match(/\d+/g) ?? [];
    return figures.map(Number).reduce((sum, kibibytes) => sum + kibibytes * 1024, 0);
  }

  readonly join = (...parts: string[]): string => this.shell.paths.join(...parts);

  async exists(path: string): Promise<boolean> {
    return await this.run(`look for "${path}"`, this.shell.exists(path)) !== undefined;
  }

  read(path: string): Promise<string | undefined> {
    return this.run(`read "${path}"`, this.shell.read(path));
  }

  async digest(path: string): Promise<string | undefined> {
    return (await this.run(`read "${path}"`, this.shell.digest(path)))?.slice(0, 64);
  }
}

/** An engine has no use for a provider's key, and PowerShell 7's module path breaks Windows PowerShell. */
const isHandedDown = (variable: string) => !isKeyVariable(variable) && !/^PSModulePath$/i.test(variable);

function collector(onLine?: (line: string) => void) {
  const decoder = new TextDecoder();
  const output = {
    text: "",
    take(chunk: Uint8Array) {
      const lineStart = output.text.lastIndexOf("\n") + 1;
      output.text += decoder.decode(chunk, { stream: true });
      if (onLine) output.text.slice(lineStart).split("\n").slice(0, -1).forEach((line) => onLine(line));
    },
  };
  return output;
}

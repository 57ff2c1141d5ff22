import type { OpenTask, TaskList } from "../../agent/task-list.ts";
import type { Confinement } from "../../permissions/sandbox/confinement.ts";
import { deferred } from "../../protocol/deferred.ts";
import { within } from "../../protocol/waiting.ts";
import { findBash } from "../../tools/shell/find-bash.ts";
import { programEnv } from "../../tools/shell/program-env.ts";
import { endingOf } from "../../tools/shell/run-command.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import type { CallContext } from "../../tools/tool.ts";
import { type Child, startProcess } from "../../workspace/processes.ts";
import { Keyboard } from "./keyboard.ts";
import { asApplicationKey } from "./keys.ts";
import { opensShell, type Reader, readerOf } from "./reader.ts";
import { Screen, SIZE } from "./screen.ts";

/** A run turns these off, since nobody could answer. Here somebody can. */
const PROMPTING = ["EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_TERMINAL_PROMPT"];
/** The model's lines stay out of the user's histories. */
const OWN_VARIABLES = { TERM: "xterm-256color", HISTFILE: "", NODE_REPL_HISTORY: "", PYTHON_HISTORY: "/dev/null" };

/** A job has the keyboard to itself. Otherwise C-c would reach the sandbox around it too, and end them both. */
const AS_A_JOB = ["set -m; eval \"shift; $1\"; exit", "bash"];

async function envOf(toolEnv: ToolEnv) {
  const { COLUMNS: _columns, LINES: _lines, ...env } = await programEnv(toolEnv, { folder: toolEnv.shellFolder });
  const turnedOff = PROMPTING.filter((name) => env[name] === "true" || env[name] === "0");
  const all = {
    ...env,
    ...Object.fromEntries(turnedOff.map((name) => [name, toolEnv.place.env[name]])),
    ...OWN_VARIABLES,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}

/** A program in a pseudo-terminal, as a task of its agent. */
export class RunningTerminal {
  readonly screen: Screen;
  readonly keyboard: Keyboard;
  task!: OpenTask;
  /** While a call attends it, that call tells of its end. */
  isAttended = true;
  /** Counts the times that it has printed. */
  writes = 0;
  #child!: Child;
  #news = deferred<true>();

  private constructor(readonly command: string, private readonly toolEnv: ToolEnv, readonly confinement?: Confinement) {
    this.screen = new Screen(toolEnv.mask, (reply) => this.#child.write(reply));
    this.keyboard = new Keyboard(command, toolEnv);
  }

  static async start(name: string, command: string, tasks: TaskList, context: CallContext): Promise<RunningTerminal> {
    const { toolEnv, confinement, callId } = context;
    const [cwd, env] = [toolEnv.shellFolder, await envOf(toolEnv)];
    const started = new RunningTerminal(command, toolEnv, confinement);
    const { screen } = started;
    const argv = [findBash(env, toolEnv.place.platform), "--norc", "-c", ...confinement ? AS_A_JOB : [], command];
    const decoder = new TextDecoder();
    const words = confinement?.confine(argv, cwd, { lasting: true, usesGit: opensShell(command) }) ?? argv;
    const child = started.#child = await startProcess(words, {
      cwd,
      env,
      terminal: SIZE,
      startsJobs: true,
      onStdout: (chunk) => void screen.write(decoder.decode(chunk, { stream: true })).then(() => started.#tell()),
    });
    toolEnv.adopt(child);
    started.task = tasks.open({
      kind: "terminal",
      name,
      callId,
      recent: () => screen.text(),
      output: {
        unread: () => (screen.changes() ? screen.text(true) : ""),
        markRead: () => screen.noteLook(),
        whereIsAll: "It has scrolled away",
      },
      halt: () => started.#close(),
    });
    started.#follow();
    return started;
  }

  reader(): Promise<Reader> {
    return readerOf(this.#child, this.command, this.toolEnv.place);
  }

  press(piece: string, reader: Reader): void {
    const sent = this.keyboard.press(piece, reader);
    this.#child.write(this.screen.wantsApplicationKeys ? asApplicationKey(sent) : sent);
  }

  /** Whether it prints or ends within so long. */
  async stirs(ms: number, signal: AbortSignal): Promise<boolean> {
    return await within(ms, this.#news.promise, signal) ?? false;
  }

  #tell(): void {
    this.writes++;
    this.#news.resolve(true);
    this.#news = deferred();
  }

  /** A shell ignores SIGTERM, but not the loss of its terminal. */
  async #close(): Promise<void> {
    const ended = this.#child.end();
    this.#child.endInput();
    await ended;
  }

  async #follow(): Promise<void> {
    const exit = await this.#child.exited;
    this.confinement?.release?.();
    await this.screen.drawn;
    const detail = this.isAttended ? undefined : `\n${this.task.output?.unread()}`;
    this.task.end(exit.code === 0 ? "completed" : "failed", endingOf(exit), detail);
    this.#tell();
  }
}

// What Bash and PowerShell share: everything but how a command is judged and handed over.
import { Buffer } from "node:buffer";
import { existsSync, realpathSync } from "node:fs";
import * as v from "valibot";
import { type Effect, isOpaque } from "../../permissions/effects.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { MAX_COMMAND_BYTES } from "../../protocol/limits.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import type { Place } from "../../workspace/place.ts";
import { MAX_OUTPUT_CHARS } from "../excerpt.ts";
import { refuseMasks } from "../secrets.ts";
import type { ToolEnv } from "../tool-env.ts";
import { type CallContext, defineTool, fail, ok, type Tool, type ToolResult } from "../tool.ts";
import type { ToolTraits } from "../traits.ts";
import { shellEnv } from "./bash-script.ts";
import type { Command, Dialect } from "./command.ts";
import { endingOf, type Outcome, runCommand } from "./run-command.ts";

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_TIMEOUT_MS = 600_000;
const OUTPUT_CHARS = { least: 200, most: 150_000 };

const fields = {
  command: v.string(),
  timeout: v.optional(v.number()),
  description: v.optional(v.string()),
  cwd: v.optional(v.string()),
  max_output_chars: v.optional(v.number()),
};
const flag = v.optional(v.boolean());

type Input = v.InferOutput<v.ObjectSchema<typeof fields, undefined>> & {
  run_in_background?: boolean;
  unconfined?: boolean;
};

export interface Shell extends Dialect {
  traits: ToolTraits;
  description: string;
  /** What a command would do if it started in this place. */
  effects(command: string, place: Place): Promise<Effect[]>;
  /** Whether a command may end in another folder, which later calls should start in. */
  mayMove?(command: string): boolean;
}

/** What the session can do for a shell. */
export interface Abilities {
  sandboxed: boolean;
  background: boolean;
}

/** The folder that each call was judged in, which is where it runs even if another call has since moved the shell. */
const judgedIn = new WeakMap<Input, string>();
/** The calls that run no code but what has been read. */
const understood = new WeakSet<Input>();

export function shellTool(shell: Shell, { sandboxed, background }: Abilities): Tool {
  const description = [
    shell.description,
    "cwd applies to this call only. timeout is in ms (default 120000, max 600000).",
    "Long output is cut, and saved whole to a file.",
    background && "run_in_background returns at once and reports when it ends; so does a timeout.",
    sandboxed && "Commands run in a sandbox; if it blocks one, unconfined asks to run it outside.",
  ];
  const extras = { ...(background && { run_in_background: flag }), ...(sandboxed && { unconfined: flag }) };
  return defineTool<Input>({
    ...shell.traits,
    description: description.filter(Boolean).join(" "),
    input: v.object({ ...fields, ...extras } as typeof fields),
    bounded: true,
    effects: (input, toolEnv) => effects(shell, input, toolEnv),
    run: (input, context) => run(shell, input, context),
  });
}

/** Where a call with this `cwd` starts. */
export function folderOf(cwd: string | undefined, toolEnv: ToolEnv): string {
  if (cwd === undefined) return toolEnv.shellFolder;
  const folder = absolutePath(cwd, toolEnv.place, toolEnv.shellFolder);
  return existsSync(folder) ? realpathSync(folder) : folder;
}

/** What a command would do in a folder. Throws for one that no shell can be given. */
export function commandEffects(shell: Shell, command: string, cwd: string, toolEnv: ToolEnv): Promise<Effect[]> {
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
    throw new MercuryError("Cannot run a command of over 1 MiB. Write the long text to a file first.");
  }
  if (command.includes("\0")) {
    throw new MercuryError("Cannot run a command that holds a NUL. Spell it as printf '\\0'.");
  }
  refuseMasks(command, toolEnv.secrets);
  return shell.effects(command, { ...toolEnv.place, cwd, env: shellEnv(toolEnv.childEnv(), cwd) });
}

const carriesFolder = (shell: Shell, { command, cwd, run_in_background }: Input) =>
  cwd === undefined && !run_in_background && shell.mayMove?.(command) === true;

async function effects(shell: Shell, input: Input, toolEnv: ToolEnv): Promise<Effect[]> {
  const cwd = folderOf(input.cwd, toolEnv);
  judgedIn.set(input, cwd);
  const found = [...await commandEffects(shell, input.command, cwd, toolEnv)];
  if (!found.some((effect) => isOpaque(effect) || effect.kind === "hazard")) understood.add(input);
  // Later calls depend on where this one ends, or on its having started, so it must not run beside them.
  if (carriesFolder(shell, input) || input.run_in_background) found.push({ kind: "use", harmless: true });
  if (input.unconfined) found.push({ kind: "hazard", hazard: "outside", reason: "It runs outside the sandbox." });
  return found;
}

const clamp = (value: number, least: number, most: number) => Math.min(most, Math.max(least, Math.round(value)));

async function run(shell: Shell, input: Input, context: CallContext): Promise<ToolResult> {
  const { toolEnv } = context;
  const folder = judgedIn.get(input) ?? folderOf(input.cwd, toolEnv);
  if (!existsSync(folder)) {
    if (!existsSync(toolEnv.shellFolder)) toolEnv.shellFolder = toolEnv.place.cwd;
    return fail(
      `Nothing ran: the folder "${folder}" does not exist. The next command starts in ${toolEnv.shellFolder}.`,
    );
  }
  const timeoutMs = input.timeout || (input.run_in_background ? undefined : DEFAULT_TIMEOUT_MS);
  const command: Command = {
    dialect: shell,
    text: input.command,
    folder,
    timeoutMs: timeoutMs && clamp(timeoutMs, 1, MAX_TIMEOUT_MS),
    confinement: context.confinement,
    lasting: input.run_in_background,
    reportFolder: carriesFolder(shell, input),
    needsNoRipgrep: understood.has(input) && !/\brg\b/.test(input.command),
  };
  const [start, name] = [context.startInBackground, input.description ?? input.command];
  if (input.run_in_background) {
    if (!start) return fail("Nothing ran: this agent has no background work. Leave out run_in_background.");
    return await start(command, name, context.callId);
  }
  const maxChars = clamp(input.max_output_chars || MAX_OUTPUT_CHARS, OUTPUT_CHARS.least, OUTPUT_CHARS.most);
  const outcome = await runCommand(command, maxChars, context);
  return "child" in outcome ? await start!(outcome, name, context.callId) : resultOf(outcome, command, context);
}

function resultOf(outcome: Outcome, command: Command, { toolEnv, signal }: CallContext): ToolResult {
  const failure = failureOf(outcome, command, signal);
  const notes = [failure];
  if (outcome.folder && outcome.folder !== toolEnv.shellFolder) {
    toolEnv.shellFolder = outcome.folder;
    notes.push(`The shell is now in ${outcome.folder}`);
  }
  const lines = [outcome.text.replace(/\n$/, ""), ...notes.map((note) => note && `[${note}]`)].filter(Boolean);
  const details = { exit_code: outcome.code, ...(outcome.file && { output_file: outcome.file }) };
  const result = (failure ? fail : ok)(lines.join("\n") || "[No output]", details);
  return signal.aborted && failure ? { ...result, status: "aborted" } : result;
}

function failureOf(outcome: Outcome, { timeoutMs }: Command, interrupt: AbortSignal) {
  if (outcome.timedOut) return `Stopped after ${timeoutMs} ms. Raise timeout, or run it in the background`;
  if (outcome.code === 0) return undefined;
  return interrupt.aborted ? "Interrupted" : endingOf(outcome);
}

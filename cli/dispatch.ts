// Finds the command word, runs its verb, and turns whatever happens into an exit code.
import { existsSync, realpathSync, statSync } from "node:fs";
import process from "node:process";
import { codeOf, complaintOf, MercuryError, messageOf, UsageError } from "../lib/protocol/errors.ts";
import { clearLeftovers } from "../lib/workspace/leftovers.ts";
import { type Place, placeOf, type Platform } from "../lib/workspace/place.ts";
import { privateTemp } from "../lib/workspace/project.ts";
import { type Launch, newCommand, parserExitCode, type Verb } from "./command.ts";
import { stderr, stdout, warn } from "./output.ts";
import { INNER_VERBS, LASTING, type VerbEntry, VERBS } from "./verbs.ts";

/** Most runs have ended by then, and so never pay for being registered. */
const REGISTER_RUN_AFTER_MS = 1000;

function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    throw new UsageError("Cannot open the current folder: it has been removed; change to another");
  }
}

/** Takes `--project <dir>` from ahead of the command word. */
function takeProject(words: string[]): { cwd: string; rest: string[] } {
  const [first = "", ...others] = words;
  const [, flag, inline] = /^(--project)(?:=(.*))?$/s.exec(first) ?? [];
  if (!flag) return { cwd: currentFolder(), rest: words };
  const folder = inline ?? others.shift();
  if (!folder) throw new UsageError("--project needs a folder: mercury --project <dir> run …");
  if (!existsSync(folder) || !statSync(folder).isDirectory()) {
    throw new UsageError(`Cannot open project "${folder}": there is no such folder`);
  }
  return { cwd: realpathSync.native(folder), rest: others };
}

/** `help` and `help <command>` mean `--help`. With other words after it, `help` opens a prompt. */
function withHelpFlag(words: string[]): string[] {
  const [first, verb] = words;
  const isHelp = first === "help" && words.length <= 2 && (verb === undefined || Object.hasOwn(VERBS, verb));
  return isHelp ? [...words.slice(1), "--help"] : words;
}

function placeFor(cwd: string, entry: VerbEntry | undefined): Place {
  const env = { ...process.env };
  const platform = process.platform as Platform;
  if (!entry?.needsNoHome) return placeOf(cwd, env, platform);
  // Nothing can be read or made beneath the null device.
  const homes = { HOME: env.HOME || "/dev/null", USERPROFILE: env.USERPROFILE || "\\\\.\\nul" };
  return { ...placeOf(cwd, { ...env, ...homes }, platform), env };
}

/** Enters this process in the registry, if its command is one that can last. */
function registerIfLasting(command: Verb, place: Place): void {
  const { ephemeral, hosted } = command.opts() as { ephemeral?: boolean; hosted?: boolean };
  const kind = LASTING[command.parent ? `${command.parent.name()} ${command.name()}` : command.name()];
  if (!kind || ephemeral) return;
  const register = async () =>
    (await import("../lib/workspace/registry.ts")).registerProcess(place, hosted ? "session" : kind);
  if (kind === "run") setTimeout(register, REGISTER_RUN_AFTER_MS).unref();
  else register();
}

async function launchVerb(words: string[], exitWith: Launch["exitWith"]): Promise<void> {
  const { cwd, rest: typed } = takeProject(words);
  const rest = withHelpFlag(typed);
  const [word = "", ...afterWord] = rest;
  const [name, entry] = Object.entries({ ...VERBS, ...INNER_VERBS })
    .find(([name, { aliases }]) => name === word || aliases?.includes(word))
    ?? [];
  const place = placeFor(cwd, entry);
  const launch = { place, words: entry ? afterWord : rest, exitWith };

  const verb = entry
    ? newCommand(`mercury ${name}`).description(entry.summary)
    : await (await import("./root-command.ts")).rootCommand(launch);
  (await entry?.load())?.default(verb, launch);
  verb.hook("preAction", () => clearLeftovers(() => privateTemp(place)));
  verb.hook("preAction", (_verb, command) => registerIfLasting(command as Verb, place));
  const spellings = () => import("./other-spellings.ts");
  if (!entry && /^[a-z]+$/.test(word)) (await spellings()).refuseOtherWord(rest);
  try {
    await verb.parseAsync(launch.words, { from: "user" });
  } catch (error) {
    if (parserExitCode(error) === 2 && (!entry || name === "run")) {
      (await spellings()).otherSpellings(rest).forEach(warn);
    }
    throw error;
  }
}

function report(error: unknown): number {
  const explained = parserExitCode(error);
  if (explained !== undefined) return explained;
  warn(complaintOf(error));
  return error instanceof UsageError ? 2 : 1;
}

/** Runs one command line to its end, output included, and returns the exit code. */
export async function dispatch(words: string[]): Promise<number> {
  let exitCode = 0;
  try {
    await launchVerb(words, (code) => (exitCode = code));
  } catch (error) {
    exitCode = report(error);
  }
  await stdout.drained();
  // A reader such as `head` may leave when it has enough. Any other failed write has lost output that was wanted.
  if (exitCode === 0 && stdout.closed.aborted && codeOf(stdout.closed.reason) !== "EPIPE") {
    exitCode = report(new MercuryError(`Cannot write the output: ${messageOf(stdout.closed.reason)}`));
  }
  await stderr.drained();
  return exitCode;
}

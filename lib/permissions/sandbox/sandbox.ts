// The operating system's confinement for shell children. It holds where no parser can see, as inside `python -c`.
// We call the system's tools ourselves: @anthropic-ai/sandbox-runtime is built around proxies that filter the network,
// which we leave open.
import { existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Place } from "../../workspace/place.ts";
import { realPath } from "../../workspace/real-path.ts";
import { shellQuote } from "../../workspace/shell-quote.ts";
import { type Effect, isOpaque } from "../effects.ts";
import { addedFolders, checkoutsOf } from "../paths/open-territory.ts";
import { cachesOf } from "./caches.ts";
import type { CallConfinement, Sandbox } from "./confinement.ts";
import { gitPathsOf } from "./git-paths.ts";
import { findLauncher } from "./launcher.ts";
import { removePlaceholder } from "./placeholders.ts";
import { accessAt, type Allowance, holdsNoWork, type Plan, planSandbox, type SandboxOptions } from "./plan.ts";
import { findStop } from "./stops.ts";

const NOTE = "The sandbox seems to have stopped this command. It can write only the project, its worktrees, scratch, "
  + "temp folders and package caches, and not Mercury's settings or git's hooks and config. If the task needs more, ";
const WAYS_OUT = {
  sparing: "send the part that is left with the comment `# unconfined` as its first line, which asks the user.",
  strict: "ask to run this one command unconfined.",
};

const SCAFFOLDS = /\b(create|init|new|clone|degit)\b/;

/** Tries the sandbox out, and throws where it does not work. */
export function openSandbox(given: SandboxOptions): Sandbox {
  const { place } = given;
  const options = { ...given, addDirs: addedFolders(given.addDirs ?? [], place) };
  const caches = cachesOf(place);
  const wordsFor = findLauncher(options);
  let hasLasting = false;

  function forCall(effects: readonly Effect[], { sparing = false, trusted = false } = {}): CallConfinement {
    const commands = effects.filter((effect) => effect.kind === "command");
    const opaque = effects.filter((effect) => isOpaque(effect, trusted));
    const allowance: Allowance = {
      opens: commands.flatMap(({ facts }) => facts?.opens ?? []),
      setsGit: opaque.length === 0 && onlyGitSetsGit(effects),
      scaffolds: commands.some(({ text }) => SCAFFOLDS.test(text)),
    };
    // No mount can hold a file that is not there, and this one would have git take its settings from anywhere.
    const pointers = checkoutsOf(place).map((root) => join(root, ".git", "commondir")).filter((file) =>
      !existsSync(file)
    );
    let drawn: Plan | undefined;
    let held: ReturnType<typeof mountedSettings> = [];
    const plan = () => drawn ??= planSandbox(options, caches, allowance);
    const stopIn = (output: string) => findStop(output, plan, place.platform);
    const mustStayOutside = (effect: Effect) => {
      if (effect.kind === "write") return accessAt(plan(), realPath(effect.path, place.platform)) !== "write";
      return effect.kind === "command" && effect.facts?.needsOutside && !opaque.includes(effect);
    };
    return {
      confine(argv, cwd, { lasting = false, usesGit = false } = {}) {
        hasLasting ||= lasting;
        const opensGit = usesGit || commands.some(({ text }) => /^git\b/.test(text));
        drawn = planSandbox(options, caches, { ...allowance, lasting: lasting && !opensGit });
        if (lasting && opensGit) held = mountedSettings(place);
        return [...wordsFor(drawn, cwd), ...argv];
      },
      hasLapsed: () => held.some(({ file, identity }) => identityOf(file) !== identity),
      confineEach: (line) =>
        sparing && effects.some(mustStayOutside) ? withPrefix(line, opaque, wordsFor(plan())) : undefined,
      stopIn,
      explain: (output) => stopIn(output) && NOTE + WAYS_OUT[sparing ? "sparing" : "strict"],
      release() {
        for (const file of pointers) if (existsSync(file)) rmSync(file, { force: true, recursive: true });
        // `git clone` refuses a folder that holds anything.
        if (!hasLasting && holdsNoWork(place.cwd)) removePlaceholder(join(place.cwd, ".mercury"));
      },
    };
  }
  return { ...forCall([]), forCall };
}

/** A disk hands out the number of a replaced file again. */
function identityOf(file: string): string | undefined {
  const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.birthtimeNs}`;
}

/** A mount holds one file, and not the one that takes its name. Seatbelt goes by the name. */
function mountedSettings(place: Place) {
  const files = place.platform === "darwin"
    ? []
    : checkoutsOf(place).flatMap((root) => gitPathsOf(root, place).settings);
  return files.map((file) => ({ file, identity: identityOf(file) })).filter(({ identity }) => identity);
}

/** Whether a line changes git's settings, and only through commands that can name no program there. */
function onlyGitSetsGit(effects: readonly Effect[]): boolean {
  const setters = effects.filter((effect) => effect.kind === "command" && effect.facts?.setsGit);
  const isBySetter = ({ part }: Effect) =>
    setters.some((setter) => setter.part === part && setter.kind === "command" && !setter.redirected);
  return setters.length > 0 && effects.every((effect) => effect.kind !== "write" || isBySetter(effect));
}

/** The line with these words before each of these commands. Nothing, if one of them is the shell's own work. */
function withPrefix(line: string, commands: readonly Effect[], words: string[]): string | undefined {
  const starts = [...new Set(commands.map((effect) => (effect.kind === "command" ? effect.facts?.at : undefined)))];
  if (!starts.every((start) => start !== undefined)) return undefined;
  const cuts = [0, ...starts.sort((one, other) => one - other)];
  const pieces = cuts.map((cut, index) => line.slice(cut, cuts[index + 1]));
  return `__confined=(${words.map(shellQuote).join(" ")}); ${pieces.join("\"${__confined[@]}\" ")}`;
}

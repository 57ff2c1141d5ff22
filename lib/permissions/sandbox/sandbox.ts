// The operating system's confinement for shell children. It holds where no parser can see, as inside `python -c`.
// We call the system's tools ourselves: @anthropic-ai/sandbox-runtime is built around proxies that filter the network,
// which we leave open.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { realPath } from "../../workspace/real-path.ts";
import { shellQuote } from "../../workspace/shell-quote.ts";
import { type Effect, isOpaque } from "../effects.ts";
import { addedFolders, checkoutsOf } from "../paths/open-territory.ts";
import { cachesOf } from "./caches.ts";
import type { CallConfinement, Sandbox } from "./confinement.ts";
import { isGit, onlyGitSetsGit, writtenInGit } from "./git-effects.ts";
import { gitPathsOf, watchMounts } from "./git-paths.ts";
import { findLauncher } from "./launcher.ts";
import { removePlaceholder } from "./placeholders.ts";
import { accessAt, type Allowance, holdsNoWork, type Plan, planSandbox, rootsOf, type SandboxOptions } from "./plan.ts";
import { watchRepositories } from "./planted.ts";
import { findStop } from "./stops.ts";

const NOTE = "The sandbox seems to have stopped this command. It can write only the project, its worktrees, scratch, "
  + "temp folders and package caches, and not Mercury's settings or git's hooks and config.";
const WAYS_OUT = {
  sparing:
    "If the task needs more, send the part that is left with the comment `# unconfined` as its first line, which asks the user.",
  strict: "If the task needs more, ask to run this one command unconfined.",
};

const SCAFFOLDS = /\b(create|init|new|clone|degit)\b/;

/** Tries the sandbox out, and throws where it does not work. */
export function openSandbox(given: SandboxOptions): Sandbox {
  const { place } = given;
  const options = { ...given, addDirs: addedFolders(given.addDirs ?? [], place) };
  const caches = cachesOf(place);
  const wordsFor = findLauncher(options);
  const openedAt = Date.now();
  let hasLasting = false;

  function forCall(effects: readonly Effect[], { sparing = false, trusted = false } = {}): CallConfinement {
    const commands = effects.filter((effect) => effect.kind === "command");
    const opaque = effects.filter(isOpaque);
    // A trusted folder's hooks do not keep git from saving its settings, as `checkout --track` must.
    const isTrustedGit = (effect: Effect) =>
      trusted && effect.kind === "command" && Boolean(effect.facts?.setsGit && !effect.facts.opaque);
    const advice = WAYS_OUT[sparing ? "sparing" : "strict"];
    const allowance: Allowance = {
      opens: commands.flatMap(({ facts }) => facts?.opens ?? []),
      setsGit: opaque.every(isTrustedGit) && onlyGitSetsGit(effects),
      scaffolds: commands.some(({ text }) => SCAFFOLDS.test(text)),
    };
    // No mount can hold a file that is not there, and this one would have git take its settings from anywhere.
    const pointers = checkoutsOf(place).map((root) => join(root, ".git", "commondir")).filter((file) =>
      !existsSync(file)
    );
    let drawn: Plan | undefined;
    let hasLapsed = () => false;
    const plan = () => drawn ??= planSandbox(options, caches, allowance);
    const stopIn = (output: string) => findStop(output, plan, place.platform);
    const mustStayOutside = (effect: Effect) => {
      if (effect.kind === "write") return accessAt(plan(), realPath(effect.path, place.platform)) !== "write";
      return effect.kind === "command" && effect.facts?.needsOutside && !opaque.includes(effect);
    };
    const planFor = (lasting: boolean, opensGit: boolean, setsGit?: boolean) => {
      hasLasting ||= lasting;
      return planSandbox(options, caches, { ...allowance, setsGit, lasting: lasting && !opensGit });
    };
    return {
      confine(argv, cwd, { lasting = false, usesGit = false } = {}) {
        const opensGit = usesGit || commands.some(isGit);
        drawn = planFor(lasting, opensGit, allowance.setsGit);
        if (lasting && opensGit) hasLapsed = watchMounts(place);
        return [...wordsFor(drawn, cwd), ...argv];
      },
      hasLapsed: () => hasLapsed(),
      confineEach(line, { lasting = false } = {}) {
        const hasSides = effects.some(mustStayOutside) || opaque.some(isTrustedGit)
          || (lasting && commands.some(isGit));
        if (!sparing || !hasSides) return undefined;
        return withPrefixes(line, opaque, (each) => wordsFor(planFor(lasting, isGit(each), isTrustedGit(each))));
      },
      watchGit() {
        const roots = rootsOf(place);
        // What changes behind a mount, or in a file that the line plainly writes, is not confined code's doing.
        const held = opaque.some(isTrustedGit) ? [] : roots.flatMap((root) => gitPathsOf(root, place).folders);
        const exempt = [...held.filter((folder) => existsSync(folder)), ...writtenInGit(effects)];
        const folders = [...roots, ...options.addDirs, ...options.laterDirs ?? []];
        return watchRepositories({ folders, exempt, since: openedAt, place });
      },
      advice,
      stopIn,
      explain: (output) => stopIn(output) && `${NOTE} ${advice}`,
      release() {
        for (const file of pointers) if (existsSync(file)) rmSync(file, { force: true, recursive: true });
        // `git clone` refuses a folder that holds anything.
        if (!hasLasting && holdsNoWork(place.cwd)) removePlaceholder(join(place.cwd, ".mercury"));
      },
    };
  }
  return { ...forCall([]), forCall };
}

/** The line with each of these commands after its own words. Nothing, if one of them is the shell's own work. */
function withPrefixes(line: string, commands: Effect[], wordsFor: (command: Effect) => string[]): string | undefined {
  const byStart = new Map(commands.map((each) => [each.kind === "command" ? each.facts?.at : undefined, each]));
  const starts = [...byStart.keys()];
  if (!starts.every((start) => start !== undefined)) return undefined;
  starts.sort((one, other) => one - other);
  const prefixes = starts.map((start) => wordsFor(byStart.get(start)!).map(shellQuote).join(" "));
  const distinct = [...new Set(prefixes)];
  const arrays = distinct.map((words, index) => `__confined${index}=(${words}); `);
  const pieces = starts.map((start, index) =>
    `"\${__confined${distinct.indexOf(prefixes[index]!)}[@]}" ${line.slice(start, starts[index + 1])}`
  );
  return [...arrays, line.slice(0, starts[0]), ...pieces].join("");
}

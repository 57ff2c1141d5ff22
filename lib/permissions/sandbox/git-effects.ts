// What a line does to git's own files.
import type { Effect } from "../effects.ts";

export const isGit = (effect: Effect) => effect.kind === "command" && /^git\b/.test(effect.text);

const isSetter = (effect: Effect) => effect.kind === "command" && effect.facts?.setsGit;

/** Whether a write is git's own, of settings that name no program. */
const isBySetter = ({ part }: Effect, effects: readonly Effect[]) =>
  effects.some((other) => other.part === part && other.kind === "command" && isSetter(other) && !other.redirected);

/** Whether a line changes git's settings, and only through commands that can name no program there. */
export const onlyGitSetsGit = (effects: readonly Effect[]) =>
  effects.some(isSetter) && effects.every((effect) => effect.kind !== "write" || isBySetter(effect, effects));

/** The paths in a `.git` folder that a line writes in plain sight, where it may well name a program. */
export const writtenInGit = (effects: readonly Effect[]): string[] =>
  effects.flatMap((effect) =>
    effect.kind === "write" && /\/\.git(\/|$)/.test(effect.path) && !isBySetter(effect, effects) ? effect.path : []
  );

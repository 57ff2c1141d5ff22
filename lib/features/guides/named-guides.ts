// The guides that opencode's `instructions` and Gemini CLI's `context.fileName` name.
import { readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expandsTo, isWild } from "../../permissions/wildcard.ts";
import { attempt } from "../../protocol/errors.ts";
import { parseTheirJson } from "../../settings/claude-rules.ts";
import type { OtherFile } from "../../settings/other-agents.ts";
import { valueAt } from "../../settings/tree.ts";
import { readText } from "../../workspace/read-text.ts";

/** How far down a `**` looks. */
const MOST_DEPTH = 4;

/** An address is never fetched, and on Windows a look at a network path would sign in to its host. */
export const isRemote = (name: string) => /^(\w+:)?[\\/]{2}/.test(name);

const namesIn = (folder: string) => (attempt(() => readdirSync(folder)) ?? []).sort();

function expanded(folder: string, [step, ...rest]: string[], depth = 0): string[] {
  if (step === undefined) return [folder];
  if (!isWild(step)) return expanded(join(folder, step), rest);
  const fitting = namesIn(folder).filter((name) => name !== "node_modules" && expandsTo(step, name));
  if (step !== "**") return fitting.flatMap((name) => expanded(join(folder, name), rest));
  const deeper = depth < MOST_DEPTH ? fitting : [];
  return [
    ...expanded(folder, rest),
    ...deeper.flatMap((name) => expanded(join(folder, name), [step, ...rest], depth + 1)),
  ];
}

/** They start from `base`, or else from the settings file's own folder. A broken file names none. */
export function namedGuides({ agent, path }: OtherFile, userHome: string, base = dirname(path)): string[] {
  const settings = attempt(() => parseTheirJson(readText(path) ?? "", path));
  const keys = agent === "opencode" ? [["instructions"]] : [["context", "fileName"], ["contextFileName"]];
  const names = keys.flatMap((key) => valueAt(settings, key)).filter((name) => typeof name === "string");
  // GEMINI.md has its own turn, where there is no other guide.
  return names.filter((name) => !isRemote(name) && name !== "GEMINI.md").flatMap((name) => {
    const steps = name.replace(/^~(?=\/)/, () => userHome).split(/[\\/]/);
    const wild = steps.findIndex(isWild);
    const fixed = wild < 0 ? steps.length : wild;
    return expanded(resolve(base, steps.slice(0, fixed).join("/")), steps.slice(fixed));
  });
}

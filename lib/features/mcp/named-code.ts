// The project's own code that a server's definition runs, as far as its words and that code's imports show.
import { statSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { attempt } from "../../protocol/errors.ts";
import { parseJsonc } from "../../settings/jsonc.ts";
import { readText } from "../../workspace/read-text.ts";
import { realPath } from "../../workspace/real-path.ts";
import type { Entry } from "./entry.ts";

const MOST_FILES = 500;
const CODE = /\.([cm]?[jt]sx?|py|rb|php|pl|lua|go|rs|sh|bash|zsh|ps1|cmd|bat|jar|exe|dll|wasm)$/i;
/** How a module's name may be short for a file. */
const ENDINGS = ["", ".js", ".ts", ".mjs", ".py", "/index.js", "/index.ts", "/__init__.py", "/__main__.py", "/main.go"];
const RELATIVE_PATH = /(?<=["'\s])\.{1,2}\/[\w@./-]+/g;
const PYTHON_IMPORT = /(?<=^[ \t]*(?:from|import) +\.?)\w[\w.]*/gm;
const RUNS_PACKAGE_SCRIPTS = /(^|[\\/])(npm|pnpm|yarn|bun)(\.cmd|\.exe)?$/;
const RUNS_PACKAGES = /(^|[\\/])(node|bun|tsx)(\.cmd|\.exe)?$/;

/** A shell line's words, with a path that follows a variable taken as relative. */
const wordsOf = (line: string) => line.split(/(?:\$\{?\w+\}?|[})])\/|[\s"'=;&|(){}]+|:-/).filter(Boolean);

/** The texts of those files, in one order. `folder` is where the server starts, and `root` the project's top. */
export function namedCode(entry: Entry, folder: string, root: string): string[] {
  const start = resolve(folder, (entry.type === "stdio" && entry.cwd) || ".");
  const given = entry.type === "stdio" ? [entry.command, ...entry.args ?? []] : [entry.headersHelper ?? ""];
  const words = [...given, ...given.flatMap(wordsOf)];
  const scripts = words.some((word) => RUNS_PACKAGE_SCRIPTS.test(word)) ? packageScripts(start, words) : [];
  const homes = [folder, root].map((each) => realPath(each) + sep);
  const texts = new Map<string, string>();

  function take(name: string, from: string): void {
    const spellings = /^\w+(\.\w+)+$/.test(name) ? [name, name.replaceAll(".", "/")] : [name];
    for (const path of spellings.flatMap((each) => ENDINGS.map((ending) => resolve(from, each + ending)))) {
      const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
      if (!stats?.isFile() || texts.size >= MOST_FILES) continue;
      const file = realPath(path);
      // A database or a log that the server is given changes all the time, and is no code.
      const isCode = CODE.test(file) || !/\.\w+$/.test(file);
      if (!isCode || texts.has(file) || !homes.some((home) => file.startsWith(home))) continue;
      const text = attempt(() => readText(file)) ?? "";
      texts.set(file, text);
      for (const next of text.match(file.endsWith(".py") ? PYTHON_IMPORT : RELATIVE_PATH) ?? []) {
        for (const base of [dirname(file), start]) take(next, base);
      }
    }
  }

  const names = [...words, ...scripts.flatMap(wordsOf)];
  const runsPackages = names.some((word) => RUNS_PACKAGES.test(word));
  for (const name of names) {
    for (const base of [start, root]) take(name, base);
    const main = runsPackages && packageIn(resolve(start, name))?.main;
    if (typeof main === "string") take(main, resolve(start, name));
  }
  return [...new Set([...scripts, ...texts.values()])].sort();
}

function packageIn(folder: string) {
  const file = join(folder, "package.json");
  return attempt(() => parseJsonc(readText(file) ?? "", file));
}

function packageScripts(folder: string, words: string[]): string[] {
  const scripts = packageIn(folder)?.scripts ?? {};
  const isRun = (name: string) => words.some((word) => [word, `pre${word}`, `post${word}`].includes(name));
  return Object.entries(scripts).flatMap(([name, body]) => isRun(name) ? String(body) : []);
}

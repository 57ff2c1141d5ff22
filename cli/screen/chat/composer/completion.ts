import { type AutocompleteItem, type AutocompleteProvider, fuzzyFilter } from "@earendil-works/pi-tui";
import { readdirSync } from "node:fs";
import { attempt } from "../../../../lib/protocol/errors.ts";
import { plain } from "../../../../lib/protocol/plain.ts";
import { ALIASES, commandMeant } from "../../../../lib/protocol/screen-commands.ts";
import { absolutePath } from "../../../../lib/workspace/absolute-path.ts";
import { isFolder } from "../../../../lib/workspace/path-kind.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import { oneLine } from "../../widgets/layout.ts";

export type CommandList = () => readonly { name: string; summary: string }[];

const MAX_FILES = 20_000;
const MAX_SHOWN = 50;
const FRESH_MS = 10_000;

const isPrintable = (path: string) => path === plain(path) && !path.includes("\n");

/** The files that git would not ignore and the folders that hold them, shortest path first. */
async function listFiles(place: Place): Promise<string[]> {
  const { ripgrep } = await import("../../../../lib/tools/search/ripgrep.ts");
  const context = { toolEnv: { place, childEnv: () => place.env }, signal: new AbortController().signal };
  const files: string[] = [];
  const take = (path: string) => files.push(place.platform === "win32" ? path.replaceAll("\\", "/") : path) < MAX_FILES;
  await ripgrep(["--files", "--null"], "\0", context, take);
  const folders = new Set(
    files.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1))),
  );
  return [...folders, ...files].filter(isPrintable).sort((a, b) => a.length - b.length);
}

/** The paths that begin with a word of a shell line, quoted for the shell. */
function pathsLike(word: string, place: Place): AutocompleteItem[] {
  const cut = word.lastIndexOf("/") + 1;
  const [folder, start] = [word.slice(0, cut), word.slice(cut)].map((part) => part.replace(/\\(.)/g, "$1"));
  const names = attempt(() => readdirSync(absolutePath(folder || ".", place))) ?? [];
  return names.filter((name) => name.startsWith(start!) && (start || !name.startsWith(".")) && isPrintable(name))
    .sort().slice(0, MAX_SHOWN).map((name) => {
      const slash = isFolder(absolutePath(`${folder || "./"}${name}`, place)) ? "/" : "";
      return {
        value: word.slice(0, cut) + name.replace(/[^\p{L}\p{N}_.,+:@%-]/gu, "\\$&") + slash,
        label: name + slash,
      };
    });
}

/** Completes `/command` at the start of a draft, `@file` anywhere, and on Tab a path in a `!` line. */
export class Completion implements AutocompleteProvider {
  /** The draft that the latest suggestions were for. */
  draft = "";
  #listing: { at: number; files: Promise<string[]> } | undefined;

  constructor(private readonly place: Place, private readonly commands: CommandList) {}

  async getSuggestions(lines: string[], line: number, column: number, { force = false } = {}) {
    const before = lines[line]!.slice(0, column);
    if (lines[0]!.startsWith("!")) {
      const prefix = /(?:\\.|[^\s!=<>|;&()\\])*$/.exec(before)![0];
      const items = force ? pathsLike(prefix, this.place) : [];
      this.draft = lines.join("\n");
      return items.length > 0 ? { items, prefix } : null;
    }
    const command = line === 0 ? /^\/[\w:-]*$/.exec(before)?.[0] : undefined;
    const prefix = command ?? /(?<=^|\s)@\S*$/.exec(before)?.[0];
    if (!prefix) return null;
    const items = command ? this.#commandsLike(prefix.slice(1)) : await this.#filesLike(prefix.slice(1));
    this.draft = lines.join("\n");
    return items.length > 0 ? { items, prefix } : null;
  }

  applyCompletion(lines: string[], cursorLine: number, column: number, item: AutocompleteItem, prefix: string) {
    const line = lines[cursorLine]!;
    const before = `${line.slice(0, column - prefix.length)}${item.value}${item.value.endsWith("/") ? "" : " "}`;
    return { lines: lines.with(cursorLine, before + line.slice(column)), cursorLine, cursorCol: before.length };
  }

  /** Enter runs the first of these, so only names that hold the typed letters in one piece are offered. */
  #commandsLike(typed: string): AutocompleteItem[] {
    const all = this.commands();
    const aliases = Object.keys(ALIASES).filter((name) => typed && name.startsWith(typed)).flatMap((name) => {
      const meant = all.find((command) => command.name === commandMeant(name, all) && !command.name.includes(typed));
      return meant ? [{ name, summary: `/${meant.name}: ${meant.summary}` }] : [];
    });
    const matches = [...all.filter(({ name }) => name.includes(typed)), ...aliases];
    const rank = (name: string) => name === typed ? -1 : name.indexOf(typed);
    return matches.sort((a, b) => rank(a.name) - rank(b.name) || a.name.localeCompare(b.name))
      .map(({ name, summary }) => ({ value: `/${name}`, label: `/${oneLine(name)}`, description: oneLine(summary) }));
  }

  async #filesLike(typed: string): Promise<AutocompleteItem[]> {
    if (!this.#listing || Date.now() - this.#listing.at > FRESH_MS) {
      this.#listing = { at: Date.now(), files: listFiles(this.place).catch(() => []) };
    }
    const files = await this.#listing.files;
    const wanted = typed.toLowerCase();
    const holding = files.filter((path) => path.toLowerCase().includes(wanted));
    // With nothing left to complete, Enter should send.
    if (holding.length === 1 && holding[0] === typed) return [];
    return (holding.length > 0 ? holding : fuzzyFilter(files, typed, String)).slice(0, MAX_SHOWN)
      .map((path) => ({ value: /\s/.test(path) ? `@"${path}"` : `@${path}`, label: path }));
  }
}

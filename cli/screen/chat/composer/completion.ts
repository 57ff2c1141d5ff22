import { type AutocompleteItem, type AutocompleteProvider, fuzzyFilter } from "@earendil-works/pi-tui";
import { plain } from "../../../../lib/protocol/plain.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import { oneLine } from "../../widgets/layout.ts";

export type CommandList = () => readonly { name: string; summary: string }[];

const MAX_FILES = 20_000;
const MAX_SHOWN = 50;
const FRESH_MS = 10_000;

/** The files that git would not ignore, shortest path first. */
async function listFiles(place: Place): Promise<string[]> {
  const { ripgrep } = await import("../../../../lib/tools/search/ripgrep.ts");
  const context = { toolEnv: { place, childEnv: () => place.env }, signal: new AbortController().signal };
  const files: string[] = [];
  const take = (path: string) => files.push(place.platform === "win32" ? path.replaceAll("\\", "/") : path) < MAX_FILES;
  await ripgrep(["--files", "--null"], "\0", context, take);
  return files.filter((path) => path === plain(path) && !path.includes("\n")).sort((a, b) => a.length - b.length);
}

/** Completes `/command` at the start of a draft, and `@file` anywhere. */
export class Completion implements AutocompleteProvider {
  /** The draft that the latest suggestions were for. */
  draft = "";
  #listing: { at: number; files: Promise<string[]> } | undefined;

  constructor(private readonly place: Place, private readonly commands: CommandList) {}

  async getSuggestions(lines: string[], line: number, column: number) {
    const before = lines[line]!.slice(0, column);
    const command = line === 0 ? /^\/[\w:-]*$/.exec(before)?.[0] : undefined;
    const prefix = command ?? /(?<=^|\s)@\S*$/.exec(before)?.[0];
    if (!prefix) return null;
    const items = command ? this.#commandsLike(prefix.slice(1)) : await this.#filesLike(prefix.slice(1));
    this.draft = lines.join("\n");
    return items.length > 0 ? { items, prefix } : null;
  }

  applyCompletion(lines: string[], cursorLine: number, column: number, item: AutocompleteItem, prefix: string) {
    const line = lines[cursorLine]!;
    const before = `${line.slice(0, column - prefix.length)}${item.value} `;
    return { lines: lines.with(cursorLine, before + line.slice(column)), cursorLine, cursorCol: before.length };
  }

  /** Enter runs the first of these, so only names that hold the typed letters in one piece are offered. */
  #commandsLike(typed: string): AutocompleteItem[] {
    const matches = this.commands().filter(({ name }) => name.includes(typed));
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

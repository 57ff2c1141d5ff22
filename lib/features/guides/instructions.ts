// The guides that people write for the model: MERCURY.md and its kin, and the files that they import.
import ignore from "ignore";
import { statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { messageOf } from "../../protocol/errors.ts";
import { chain, covers, inMainCheckout } from "../../settings/folders.ts";
import type { Settings } from "../../settings/settings.ts";
import { isFile } from "../../workspace/path-kind.ts";
import type { Place } from "../../workspace/place.ts";
import { readText } from "../../workspace/read-text.ts";
import { realPath } from "../../workspace/real-path.ts";

export interface Instruction {
  /** The file's real path. */
  path: string;
  text: string;
}

type GuideSettings = Pick<Settings, "values" | "folders" | "warn">;

const MAX_BYTES = 256 * 1024;
const CODE = /^[ \t]*(`{3,}|~{3,})[^]*?(?:^[ \t]*\1|(?![^]))|`[^`\n]*`/gm;
const IMPORT = /(?<!\S)@((?:\\ |\S)+)/g;

/** The user's guide, then a trusted project's from its top down to the starting folder, each with its imports. */
export function loadInstructions(place: Place, settings: GuideSettings): Instruction[] {
  const reader = new GuideReader(place, settings, []);
  return [...reader.read(join(place.configHome, "MERCURY.md")), ...reader.readChain(settings.folders)];
}

/** The guides above a file that the agent has touched, leaving out those whose paths are already `loaded`. */
export function nestedInstructions(
  place: Place,
  settings: GuideSettings,
  touched: string,
  loaded: Iterable<string>,
): Instruction[] {
  const [top] = settings.folders;
  const folder = inMainCheckout(dirname(realPath(resolve(place.cwd, touched))));
  if (!top || !covers(top, folder, place.platform)) return [];
  // A guide that came with a dependency is a stranger's.
  const isOurs = (each: string) => !relative(top, each).split(sep).includes("node_modules");
  return new GuideReader(place, settings, loaded).readChain(chain(top, folder).filter(isOurs), settings.folders);
}

class GuideReader {
  readonly #seen: Set<string>;

  constructor(private readonly place: Place, private readonly settings: GuideSettings, loaded: Iterable<string>) {
    this.#seen = new Set(loaded);
  }

  /** The guides of a chain of folders, outermost first, except those of the folders that are `done`. */
  readChain(folders: readonly string[], done: readonly string[] = []): Instruction[] {
    const isNative = this.settings.values.briefs?.profile === "native"
      || folders.some((folder) => this.#isWanted(join(folder, "MERCURY.md")));
    const names = isNative ? ["MERCURY.md"] : ["AGENTS.md", "CLAUDE.md"];
    const fresh = folders.filter((folder) => !done.includes(folder));
    const shared = fresh.flatMap((folder) =>
      names.map((name) => join(folder, name)).find((file) => this.#isWanted(file)) ?? []
    );
    const personal = fresh.map((folder) => join(folder, "MERCURY.local.md"));
    return [...shared, ...personal].flatMap((file) => this.read(file, folders[0]));
  }

  /** A file and then its imports, each once. A project's files must really lie inside its `fence`. */
  read(file: string, fence?: string): Instruction[] {
    if (!this.#isWanted(file)) return [];
    const path = realPath(file);
    if (this.#seen.has(path)) return [];
    this.#seen.add(path);
    try {
      if (fence && !this.#isProjectFile(path, fence)) throw new Error("it is outside the project");
      const text = readGuide(path);
      const imported = importsOf(text).flatMap((name) => this.read(this.#locate(name, dirname(path)), fence));
      return text.trim() ? [{ path, text }, ...imported] : [];
    } catch (error) {
      this.settings.warn(`instructions: left out "${file}": ${messageOf(error)}`);
      return [];
    }
  }

  #isProjectFile(path: string, fence: string): boolean {
    const { configHome, platform } = this.place;
    const home = realPath(configHome);
    const isMercurysOwn = covers(home, path, platform) && !covers(home, fence, platform);
    return covers(fence, path, platform) && !isMercurysOwn;
  }

  /** An import may end a sentence, so its closing punctuation is dropped unless a file has it. */
  #locate(name: string, folder: string): string {
    const path = name.startsWith("~/") ? join(this.place.userHome, name.slice(2)) : resolve(folder, name);
    return isFile(path) ? path : path.replace(/(#[^\\/]*|[.,;:!?)]+)$/, "");
  }

  #isWanted(file: string): boolean {
    if (!isFile(file)) return false;
    const patterns = this.settings.values.briefs?.exclude;
    if (!patterns) return true;
    const { userHome, platform } = this.place;
    const excluded = ignore().add(patterns.map((pattern) => pattern.replace(/^~(?=\/)/, () => slashed(userHome))));
    const inProject = this.settings.folders.slice(0, 1).filter((top) => covers(top, file, platform));
    const spellings = inProject.map((top) => slashed(relative(top, file)));
    return ![...spellings, slashed(file).replace(/^\/+/, "")].some((spelling) => excluded.ignores(spelling));
  }
}

const slashed = (path: string) => path.replaceAll(sep, "/");

function readGuide(path: string): string {
  if (statSync(path).size > MAX_BYTES) throw new Error(`it is over ${MAX_BYTES / 1024} KiB; shorten it`);
  const text = readText(path) ?? "";
  if (text.includes("\0")) throw new Error("it is not text; save it as UTF-8");
  return text.replace(/\r\n?/g, "\n");
}

/** A network path is never looked at, since on Windows that alone would sign in to its host. */
function importsOf(text: string): string[] {
  const names = [...text.replace(CODE, " ").matchAll(IMPORT)].map(([, name = ""]) => name.replaceAll("\\ ", " "));
  return names.filter((name) => !/^[\\/]{2}/.test(name));
}

// Reads one guide, and the files that it imports.
import ignore from "ignore";
import { statSync } from "node:fs";
import { basename, dirname, relative, sep } from "node:path";
import { messageOf } from "../../protocol/errors.ts";
import { covers } from "../../settings/folders.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { isFile, statsOf } from "../../workspace/path-kind.ts";
import type { Place } from "../../workspace/place.ts";
import { readText } from "../../workspace/read-text.ts";
import { realPath } from "../../workspace/real-path.ts";

export interface Guide {
  /** The file's real path. */
  path: string;
  text: string;
  /** For a guide that is only for some files. */
  appliesTo?(path: string): boolean;
}

interface ReaderOptions {
  /** The top of the project, if it is trusted. */
  top?: string;
  exclude?: string[];
  warn(text: string): void;
  mayRead(path: string): boolean;
}

const MAX_BYTES = 256 * 1024;
const CODE = /^[ \t]*(`{3,}|~{3,})[^]*?(?:^[ \t]*\1|(?![^]))|`[^`\n]*`/gm;
/** A comment on lines of its own. Code is matched too, so that a comment inside it is spared. */
const COMMENT = new RegExp(`${CODE.source}|^ {0,3}<!--(?:(?!-->)[^])*-->[ \\t]*$\\n?`, "gm");
const IMPORT = /(?<!\S)[*_~([{<"']{0,6}@((?:\\ |\S)+)/g;
/** What may follow an import in a sentence: a link's address, a heading, or closing marks. */
const TAILS = [/\]\(.*/, /#[^\\/]*$/, /[*_~)\]}>"'.,;:!?]+$/];

export const slashed = (path: string) => path.replaceAll(sep, "/");

export class GuideReader {
  constructor(private readonly place: Place, readonly options: ReaderOptions) {}

  /** A file and then its imports, each once. A project's files must really lie inside its `fence`. */
  read(file: string, fence?: string, seen = new Set<string>()): Guide[] {
    if (!isFile(file) || !this.isWanted(file)) return [];
    const path = realPath(file);
    if (seen.has(path)) return [];
    const isImport = seen.size > 0;
    seen.add(path);
    try {
      if (fence && !this.#isProjectFile(path, fence)) throw new Error("it is outside the project");
      if ((isImport || path !== file) && !this.options.mayRead(path)) {
        throw new Error("the rules for Read do not allow it without asking");
      }
      const text = basename(file).startsWith("CLAUDE.") ? withoutComments(readGuide(path)) : readGuide(path);
      const imported = importsOf(text).flatMap((name) => this.read(this.#locate(name, dirname(path)), fence, seen));
      return text.trim() ? [{ path, text }, ...imported] : [];
    } catch (error) {
      this.options.warn(`left out "${file}": ${messageOf(error)}`);
      return [];
    }
  }

  /** Whether a file or folder is there, and `briefs.exclude` spares it. */
  isWanted(file: string): boolean {
    if (!statsOf(file)) return false;
    const { exclude, top } = this.options;
    if (!exclude) return true;
    const { userHome, platform } = this.place;
    const excluded = ignore().add(exclude.map((pattern) => pattern.replace(/^~(?=\/)/, () => slashed(userHome))));
    const inProject = top && covers(top, file, platform) ? [slashed(relative(top, file))] : [];
    return ![...inProject, slashed(file).replace(/^\/+/, "")].some((spelling) => excluded.ignores(spelling));
  }

  #isProjectFile(path: string, fence: string): boolean {
    const { configHome, platform } = this.place;
    const home = realPath(configHome);
    const isMercurysOwn = covers(home, path, platform) && !covers(home, fence, platform);
    return covers(fence, path, platform) && !isMercurysOwn;
  }

  /** What follows the name is dropped, unless a file has it. */
  #locate(name: string, folder: string): string {
    const pathOf = (each: string) => absolutePath(each, this.place, folder);
    return pathOf(TAILS.reduce((each, tail) => isFile(pathOf(each)) ? each : each.replace(tail, ""), name));
  }
}

function readGuide(path: string): string {
  if (statSync(path).size > MAX_BYTES) throw new Error(`it is over ${MAX_BYTES / 1024} KiB; shorten it`);
  const text = readText(path) ?? "";
  if (text.includes("\0")) throw new Error("it is not text; save it as UTF-8");
  return text.replace(/\r\n?/g, "\n");
}

/** Claude Code keeps these from the model, so people write in them what it should not read. */
const withoutComments = (text: string) => text.replace(COMMENT, (found) => /^ *<!--/.test(found) ? "" : found);

/** A network path is never looked at, since on Windows that alone would sign in to its host. */
function importsOf(text: string): string[] {
  const names = [...text.replace(CODE, " ").matchAll(IMPORT)].map(([, name = ""]) => name.replaceAll("\\ ", " "));
  return names.filter((name) => !/^[\\/]{2}/.test(name));
}

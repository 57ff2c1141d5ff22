import ignore, { type Ignore } from "ignore";
import { dirname, join, sep } from "node:path";
import { readText } from "../../../workspace/read-text.ts";
import type { GitIndex } from "./git-index.ts";
import { statsAt, unlessClosed } from "./state.ts";

export const IGNORE_FILE = ".gitignore";

/** Outside git there is often no ignore file to say that these are not source. */
const USUAL_OUTPUT = "node_modules/\n.venv/\n__pycache__/";

/** Which paths of a project git ignores. They are the last to be copied. */
export class IgnoreRules {
  readonly #byFolder = new Map<string, Ignore | undefined>();

  constructor(private readonly root: string, private readonly index: GitIndex | undefined) {}

  /** Has the ignore files read again when next they are needed. */
  forget(): void {
    this.#byFolder.clear();
  }

  /** `path` lies beneath the root. The nearest ignore file that has a word on it decides. */
  ignores(path: string, isFolder: boolean): boolean {
    if (this.index?.tracked.has(path)) return false;
    for (let folder = dirname(path);; folder = dirname(folder)) {
      const name = path.slice(folder.length + 1).replaceAll(sep, "/");
      const verdict = this.#rulesIn(folder)?.test(isFolder ? `${name}/` : name);
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
      if (folder === this.root) return false;
    }
  }

  #rulesIn(folder: string): Ignore | undefined {
    if (!this.#byFolder.has(folder)) {
      const file = join(folder, IGNORE_FILE);
      const own = unlessClosed(() => statsAt(file)?.isFile() && readText(file));
      const text = [...folder === this.root ? this.#outerRules() : [], own].filter(Boolean).join("\n");
      this.#byFolder.set(folder, text ? ignore({ ignorecase: false, allowRelativePaths: true }).add(text) : undefined);
    }
    return this.#byFolder.get(folder);
  }

  #outerRules(): (string | undefined)[] {
    return this.index ? this.index.excludeFiles.map((file) => unlessClosed(() => readText(file))) : [USUAL_OUTPUT];
  }
}

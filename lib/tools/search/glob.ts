import { existsSync } from "node:fs";
import * as v from "valibot";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { statsOf } from "../../workspace/path-kind.ts";
import { missing } from "../files/find-file.ts";
import { shownPath } from "../paths.ts";
import type { ToolEnv } from "../tool-env.ts";
import { defineTool, ok } from "../tool.ts";
import { TRAITS } from "../traits.ts";
import { firstReadable } from "./first-readable.ts";

const MAX_RESULTS = 100;

const input = v.object({ pattern: v.pipe(v.string(), v.nonEmpty()), path: v.optional(v.string()) });

export const glob = defineTool({
  ...TRAITS.Glob,
  description: "Find files by pattern, such as src/**/*.{ts,tsx}, newest first. "
    + "A pattern with no slash matches names at any depth. Skips what git ignores.",
  input,
  effects: (input, toolEnv) => [{ kind: "read", path: scopeOf(input, toolEnv).root, reach: "names" }],
  async run(input, context) {
    const { toolEnv } = context;
    const { root, pattern } = scopeOf(input, toolEnv);
    if (!existsSync(root)) throw missing("search", root, toolEnv);
    const [{ ripgrep }, { fileFilter }] = await Promise.all([import("./ripgrep.ts"), import("./file-filter.ts")]);
    const matches = fileFilter(pattern, [root], toolEnv);
    const found: { path: string; changed: number }[] = [];
    await ripgrep(["--files", "--null", "--", root], "\0", context, (path) => {
      if (matches(path)) found.push({ path, changed: changedAt(path) });
    });
    found.sort((a, b) => b.changed - a.changed || (a.path < b.path ? -1 : 1));
    const { files, isAll } = firstReadable(found, MAX_RESULTS, toolEnv.mayRead);
    if (files.length === 0) return ok("No files match. To see inside an ignored folder, give it as path.");

    const paths = files.slice(0, MAX_RESULTS).map(({ path }) => path);
    const lines = paths.map((path) => shownPath(path, toolEnv.place));
    const more = files.length - paths.length;
    if (more > 0) lines.push(`[${isAll ? "" : "Over "}${more} more. Narrow the pattern or path.]`);
    return ok(lines.join("\n"), { paths });
  },
});

const changedAt = (path: string) => statsOf(path)?.mtimeMs ?? 0;

/** The plain folders at the start of a pattern say where the search really looks. */
function scopeOf({ pattern, path = "." }: v.InferOutput<typeof input>, { place }: ToolEnv) {
  const slashed = place.platform === "win32" ? pattern.replaceAll("\\", "/") : pattern;
  const folders = /^[^*?[{(!\\]*\/(?=.)/.exec(slashed)?.[0] ?? "";
  return {
    root: absolutePath(folders, place, absolutePath(path, place)),
    pattern: folders ? `./${slashed.slice(folders.length)}` : slashed,
  };
}

import picomatch from "picomatch";
import { pathsOf } from "../../workspace/place.ts";
import type { ToolEnv } from "../tool-env.ts";

/** Such as `app/(auth)/`, which picomatch would take for a group. */
const FOLDER_IN_PARENTHESES = /(?<=^|\/)\(([^|()/]+)\)(?=\/)/g;

/**
 * Whether a file matches a pattern, relative to one of `roots`. Ripgrep's own globs will not do: they override
 * `.gitignore`, so that `src/**` would search `src/node_modules`.
 */
export function fileFilter(pattern: string, roots: readonly string[], { place }: ToolEnv): (path: string) => boolean {
  const isNegated = /^!(?!\()/.test(pattern);
  const windows = place.platform === "win32";
  const glob = (windows ? pattern.replaceAll("\\", "/") : pattern).slice(isNegated ? 1 : 0).replace(
    FOLDER_IN_PARENTHESES,
    "\\($1\\)",
  );
  const matches = picomatch(glob.includes("/") ? glob : `**/${glob}`, { dot: true, windows });
  const { relative } = pathsOf(place.platform);
  return (path) => roots.some((root) => matches(relative(root, path))) !== isNegated;
}

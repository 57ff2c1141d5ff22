// A small model seldom looks before it acts, so the files that its prompt names go along, with or without `@`.
import { dirname, extname, join } from "node:path";
import { shownPath } from "../../tools/paths.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { isFile, statsOf } from "../../workspace/path-kind.ts";
import { readText } from "../../workspace/read-text.ts";
import type { Agent } from "../agent.ts";

const MOST_NAMED = 10;

function namesIn(text: string, { place }: Agent): string[] {
  const quoted = [...text.matchAll(/["`']([^"`'\n]+)["`']/g)].map(([, inside]) => inside!);
  const words = text.split(/[\s"`'(),;]+/).flatMap((word) => [word, word.replace(/^@|(:\d+)*[.:!?]*$/g, "")]);
  return [...new Set([...quoted, ...words])].filter((name) =>
    /[./]|file$/.test(name) && isFile(absolutePath(name, place))
  );
}

const IMPORT = /["'](\.\.?\/[\w./-]+)["']|^(?:from|import) (\w+)/gm;
const MOST_IMPORTS = 3;
const SMALL_FILE_BYTES = 4000;

/** The project's own small files that a small file imports, since the fault that it shows may lie in one of them. */
function importsOf(name: string, { place, toolEnv }: Agent): string[] {
  const path = absolutePath(name, place);
  const isSmall = (file: string) => isFile(file) && statsOf(file)!.size <= SMALL_FILE_BYTES && toolEnv.mayQuote(file);
  const found = isSmall(path) ? [...readText(path)!.matchAll(IMPORT)] : [];
  return found.flatMap(([, relative, module]) => {
    const base = join(dirname(path), relative ?? module!);
    return [base, base + extname(path)].find(isSmall) ?? [];
  }).slice(0, MOST_IMPORTS).map((file) => shownPath(file, place));
}

/** `typed` is the user's own words. */
export function namedFiles(typed: string, agent: Agent): string[] {
  const named = namesIn(typed.slice(0, 20_000), agent).slice(0, MOST_NAMED);
  return [...named, ...named.flatMap((name) => importsOf(name, agent))];
}

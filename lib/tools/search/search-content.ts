// Grep works in two passes. The first finds the files on all cores. The second prints lines from only those that may
// be shown, in a fixed order, so that `offset` pages through the same results.
import { existsSync } from "node:fs";
import { counted } from "../../protocol/words.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { Excerpt } from "../excerpt.ts";
import { missing } from "../files/find-file.ts";
import { shownPath } from "../paths.ts";
import { cutLine } from "../text.ts";
import { type CallContext, ok, type ToolResult } from "../tool.ts";
import { fileFilter } from "./file-filter.ts";
import { firstReadable } from "./first-readable.ts";
import type { GrepInput } from "./grep-input.ts";
import { ripgrep } from "./ripgrep.ts";

const DEFAULT_LIMIT = 250;
const MAX_LINE_CHARS = 500;
/** Few enough for the shortest command line, which is Windows'. */
const FILES_PER_RUN = 100;

interface Hit {
  path: string;
  count?: string;
}

/** Takes a line of results, and returns whether more are wanted. */
type Sink = (line: string) => boolean;

export async function searchContent(input: GrepInput, context: CallContext): Promise<ToolResult> {
  const { toolEnv } = context;
  const { output_mode, offset = 0, head_limit = DEFAULT_LIMIT } = input;
  const end = offset + (head_limit || Infinity);
  const root = absolutePath(input.path ?? ".", toolEnv.place);
  // A file that the call names has been judged, and asked about if it had to be.
  const maySee = (path: string) => (path === root ? toolEnv.mayRead(path) : toolEnv.mayQuote(path));
  const { files: hits, isAll } = firstReadable(await findFiles(root, input, context), end + 1, maySee);
  if (hits.length === 0) return ok("No matches. To search an ignored file or folder, give it as path.");

  const excerpt = new Excerpt(toolEnv);
  let seen = 0;
  const sink: Sink = (line) => {
    if (++seen > offset && seen <= end) excerpt.push(`${line}\n`);
    return seen <= end;
  };
  if (output_mode === "content") await printLines(hits, input, context, sink);
  else hits.every(({ path, count }) => sink(shownPath(path, toolEnv.place) + (count ? `:${count}` : "")));

  if (seen <= offset) return ok(`Nothing at offset ${offset}: the results have ${counted(seen, "line")}.`);
  const files = `${isAll ? "" : "over "}${counted(hits.length, "file")}`;
  if (seen > end) excerpt.push(`[More follows, of ${files}: continue with offset ${end}.]`);
  const { text, file } = excerpt.finish();
  return ok(text.trimEnd(), { paths: hits.slice(0, DEFAULT_LIMIT).map(({ path }) => path), output_file: file });
}

function patternWords({ pattern, multiline, "-i": ignoreCase }: GrepInput): string[] {
  return [
    "--crlf",
    "--engine=auto",
    "--with-filename",
    ...(ignoreCase ? ["--ignore-case"] : []),
    ...(multiline ? ["--multiline", "--multiline-dotall"] : []),
    `--regexp=${pattern}`,
  ];
}

async function findFiles(root: string, input: GrepInput, context: CallContext): Promise<Hit[]> {
  const { toolEnv } = context;
  if (!existsSync(root)) throw missing("search", root, toolEnv);
  const matches = input.glob ? fileFilter(input.glob, [root, toolEnv.place.cwd], toolEnv) : () => true;
  const isCount = input.output_mode === "count";
  const words = [...patternWords(input), "--null", isCount ? "--count" : "--files-with-matches"];
  if (input.type) words.push(`--type=${input.type}`);

  const hits: Hit[] = [];
  await ripgrep([...words, "--", root], isCount ? "\n" : "\0", context, (record) => {
    const [path = "", count] = record.split("\0");
    if (path === root || matches(path)) hits.push({ path, count: count?.trim() });
  });
  return hits.sort((a, b) => (a.path < b.path ? -1 : 1));
}

async function printLines(hits: readonly Hit[], input: GrepInput, context: CallContext, sink: Sink): Promise<void> {
  const { toolEnv } = context;
  const around = input["-C"] ?? input.context ?? 0;
  const words = [
    ...patternWords(input),
    "--threads=1",
    input["-n"] === false ? "--no-line-number" : "--line-number",
    `--before-context=${input["-B"] ?? around}`,
    `--after-context=${input["-A"] ?? around}`,
    // Far past our own cut, which comes after masking and so cannot leave half a secret.
    "--max-columns=20000",
    "--max-columns-preview",
  ];
  let wantsMore = true;
  for (let first = 0; first < hits.length && wantsMore; first += FILES_PER_RUN) {
    const names = hits.slice(first, first + FILES_PER_RUN).map(({ path }) => shownPath(path, toolEnv.place));
    await ripgrep([...words, "--", ...names], "\n", context, (record) => {
      const line = record.replace(/\r$/, "");
      return wantsMore = sink(line.length > MAX_LINE_CHARS ? cutLine(toolEnv.mask(line), MAX_LINE_CHARS) : line);
    });
  }
}

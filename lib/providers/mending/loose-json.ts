// JSON as models really write it.
import { jsonrepair } from "jsonrepair";
import { attempt } from "../../protocol/errors.ts";
import { parseJson } from "../../protocol/parse-json.ts";

/** What may stand between strings: punctuation, numbers, and words such as `true`, `None` or a bare key. */
const BETWEEN_STRINGS = /[\s\w{}[\]:,.+-]/;
const ESCAPED = /["'\\/bfnrtu]/;

/** Where the string that opens at `start` closes. */
export function endOfString(text: string, start: number): number | undefined {
  for (let at = start + 1; at < text.length; at++) {
    if (text[at] === "\\") at++;
    else if (text[at] === text[start]) return at + 1;
  }
}

/** Where the object or list that opens at `start` closes. Nothing, when it was cut short or its quotes do not pair. */
export function endOfJson(text: string, start: number): number | undefined {
  let depth = 0;
  for (let at: number | undefined = start; at !== undefined && at < text.length;) {
    const letter: string = text[at]!;
    if (letter === "\"" || letter === "'") {
      at = endOfString(text, at);
      continue;
    }
    if (!BETWEEN_STRINGS.test(letter)) return undefined;
    if (letter === "{" || letter === "[") depth++;
    if ((letter === "}" || letter === "]") && --depth === 0) return at + 1;
    at++;
  }
}

/**
 * The value of a whole object or list, with slips such as raw newlines and trailing commas mended. The library would
 * also close what was cut short, guess at stray quotes and drop the backslash of `\d`, so it never sees those.
 */
export function parseLoosely(given: string): unknown {
  const text = given.trim();
  const exact = attempt(() => parseJson(text));
  if (exact !== undefined) return exact;
  const hasUnknownEscape = [...text.matchAll(/\\(.)/gs)].some(([, letter]) => !ESCAPED.test(letter!));
  if (hasUnknownEscape || !/^[{[]/.test(text) || endOfJson(text, 0) !== text.length) return undefined;
  // Nor may it look inside strings, where it would take a bracket or a curly quote for the end.
  const strings: string[] = [];
  let skeleton = "";
  for (let at = 0; at < text.length;) {
    const end = text[at] === "\"" || text[at] === "'" ? endOfString(text, at)! : at + 1;
    skeleton += end > at + 1 ? `"${strings.push(text.slice(at + 1, end - 1)) - 1}\\u0000"` : text[at];
    at = end;
  }
  // A key with no value would be given null.
  if (/:\s*[,}]/.test(skeleton)) return undefined;
  return attempt(() =>
    parseJson(jsonrepair(skeleton).replace(/"(\d+)\\u0000"/g, (_, index) => quoted(strings[index]!)))
  );
}

/** A string's inside, as JSON. */
function quoted(inside: string): string {
  const escaped = (found: string) =>
    found === "\\'" ? "'" : found.length > 1 ? found : JSON.stringify(found).slice(1, -1);
  return `"${inside.replace(/\\.|[^ -\uffff]|"/gs, escaped)}"`;
}

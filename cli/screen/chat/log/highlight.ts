import type { HLJSApi } from "highlight.js";
import { type Style, theme } from "../../theme.ts";

const SCOPES: [Style, string][] = [
  [theme.special, "keyword selector-tag doctag template-tag"],
  [theme.success, "string regexp addition"],
  [theme.literal, "number literal symbol bullet type built_in"],
  [theme.accent, "title section name attr attribute selector-class selector-id"],
  [theme.muted, "comment quote meta"],
  [theme.error, "deletion"],
];
const STYLES = new Map(SCOPES.flatMap(([style, names]) => names.split(" ").map((name) => [name, style] as const)));
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": "\"", "&#x27;": "'" };

/** Longer code is left plain, since colouring it would hold up the keys. */
const MAX_CHARS = 30_000;

/** The file endings that the grammars do not know by that name. */
const LANGUAGES: Record<string, string> = { mts: "ts", cts: "ts", jsonc: "json", vue: "xml", svelte: "xml" };

/** A piece of a line, in one colour. */
export interface Span {
  text: string;
  style?: Style;
}

let library: HLJSApi | undefined;

/** Loads the grammars. Until that is done, code stays plain. */
export async function loadHighlighter(): Promise<void> {
  library ??= (await import("highlight.js/lib/common")).default;
}

export const isHighlighterLoaded = () => library !== undefined;

/** A file's language goes by its ending, or by its whole name, as a Makefile's does. */
export function languageOf(path: string): string {
  const ending = path.split(/[./\\]/).at(-1)!.toLowerCase();
  return Object.hasOwn(LANGUAGES, ending) ? LANGUAGES[ending]! : ending;
}

/** Each line of some code, in pieces. */
export function spansOf(code: string, language: string): Span[][] {
  if (!library?.getLanguage(language) || code.length > MAX_CHARS) return code.split("\n").map((text) => [{ text }]);
  const lines: Span[][] = [[]];
  const open: (Style | undefined)[] = [];
  const html = library.highlight(code, { language, ignoreIllegals: true }).value;
  for (const [piece, scope] of html.matchAll(/<span class="(?:hljs-)?([\w-]*)[^>]*>|<\/span>|\n|[^<\n]+/g)) {
    if (scope !== undefined) open.push(STYLES.get(scope));
    else if (piece === "</span>") open.pop();
    else if (piece === "\n") lines.push([]);
    else lines.at(-1)!.push({ text: piece.replace(/&[#\w]+;/g, (name) => ENTITIES[name] ?? name), style: open.at(-1) });
  }
  return lines;
}

export const painted = (spans: readonly Span[]): string =>
  spans.map(({ text, style }) => style?.(text) ?? text).join("");

/** Code as coloured lines, each of which opens and closes its own colours. */
export const highlight = (code: string, info = ""): string[] => spansOf(code, info.split(/\s/)[0]!).map(painted);

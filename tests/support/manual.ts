// The project's Markdown pages, as the tests of the manual read them.
import { marked } from "marked";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./world.ts";

export const PAGES = [
  ...readdirSync(ROOT),
  ...readdirSync(join(ROOT, "docs"), { recursive: true }).map((name) => join("docs", name)),
].filter((name) => name.endsWith(".md"));

export function tokensIn(page, ...types) {
  const found = [];
  const tokens = marked.lexer(readFileSync(join(ROOT, page), "utf8"));
  marked.walkTokens(tokens, (token) => void (types.includes(token.type) && found.push(token)));
  return found;
}

/** The text of each fenced block in one of these languages. */
export const blocksIn = (page, ...languages) =>
  tokensIn(page, "code").filter(({ lang }) => languages.includes(lang)).map(({ text }) => text);

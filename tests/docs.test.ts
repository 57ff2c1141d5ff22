import { marked } from "marked";
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { ROOT } from "./support/world.ts";

const PAGES = [
  ...readdirSync(ROOT),
  ...readdirSync(join(ROOT, "docs"), { recursive: true }).map((name) => join("docs", name)),
].filter((name) => name.endsWith(".md"));

function tokensIn(page, ...types) {
  const found = [];
  const tokens = marked.lexer(readFileSync(join(ROOT, page), "utf8"));
  marked.walkTokens(tokens, (token) => void (types.includes(token.type) && found.push(token)));
  return found;
}

/** A heading's anchor, as GitHub makes it. */
const anchorOf = ({ text }) => text.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-");

function resolves(page, href) {
  const [path, anchor] = href.split("#");
  const target = path ? join(dirname(page), path) : page;
  if (!existsSync(join(ROOT, target))) return false;
  return !anchor || tokensIn(target, "heading").map(anchorOf).includes(anchor);
}

test("every link within the project leads to a file and a heading that exist", () => {
  const broken = PAGES.flatMap((page) =>
    tokensIn(page, "link", "image")
      .filter(({ href }) => !URL.canParse(href) && !resolves(page, href))
      .map(({ href }) => `${page}: ${href}`)
  );
  assert.deepEqual(broken, []);
});

test("every source path that a page names exists", () => {
  const missing = PAGES.flatMap((page) =>
    tokensIn(page, "codespan")
      .filter(({ text }) => /^(lib|cli|scripts|tests|examples)\/[\w./-]*$/.test(text) && !existsSync(join(ROOT, text)))
      .map(({ text }) => `${page}: ${text}`)
  );
  assert.deepEqual(missing, []);
});

test("the README's index leads to every page of the manual", () => {
  const listed = tokensIn("README.md", "link").map(({ href }) => join(href));
  assert.deepEqual(PAGES.filter((page) => page !== "README.md" && !listed.includes(page)), []);
});

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { ALIASES, SCREEN_COMMANDS } from "../lib/protocol/screen-commands.ts";
import { scriptedModel } from "../lib/testing/scripted-model.ts";
import { PAGES, tokensIn } from "./support/manual.ts";
import { ROOT, tempWorld } from "./support/world.ts";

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
      .filter(({ text }) =>
        /^(lib|cli|scripts|tests|examples|integrations)\/[\w./-]*$/.test(text) && !existsSync(join(ROOT, text))
      )
      .map(({ text }) => `${page}: ${text}`)
  );
  assert.deepEqual(missing, []);
});

test("the README's index leads to every page of the manual", () => {
  const listed = tokensIn("README.md", "link").map(({ href }) => join(href));
  assert.deepEqual(PAGES.filter((page) => page !== "README.md" && !listed.includes(page)), []);
});

test("a page for users has no JSON-RPC and no error numbers", () => {
  const hasProtocol = (page) => /json-?rpc|-32\d{3}|`session\/\w/i.test(readFileSync(join(ROOT, page), "utf8"));
  assert.deepEqual(PAGES.filter((page) => dirname(page) === "docs").filter(hasProtocol), []);
});

test("the page of slash commands has every one", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([]);
  const { stdout } = await world.mercury(["run", "/help"], { env: model.env });
  const inHelp = [...stdout.matchAll(/^\W*\/([a-z-]+)/gm)].map(([, name]) => name);
  assert.ok(inHelp.includes("compact"), stdout);
  const documented = tokensIn("docs/commands.md", "codespan").map(({ text }) => /^\/([a-z-]+)/.exec(text)?.[1]);
  const all = [...inHelp, ...Object.keys({ ...SCREEN_COMMANDS, ...ALIASES })];
  assert.deepEqual(all.filter((name) => !documented.includes(name)), []);
});

test("every page that a comment or a message names exists", () => {
  const search = ["grep", "--untracked", "-ohE", "docs/[a-z/-]+\\.md", "--", ":!tests", ":!*.md"];
  const named = execFileSync("git", search, { cwd: ROOT, encoding: "utf8" }).trim().split("\n");
  assert.deepEqual(named.filter((page) => !existsSync(join(ROOT, page))), []);
});

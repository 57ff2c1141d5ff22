import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { relative } from "node:path";
import { test } from "node:test";
import { loadInstructions, nestedInstructions } from "../../../lib/features/guides/instructions.ts";
import { commitAll, open } from "../../settings/open.ts";
import { tempWorld } from "../../support/world.ts";

const OWN = "../home/.mercury/MERCURY.md";
const guides = (...names) => Object.fromEntries(names.map((name) => [name, `Text of ${name}`]));

function load(world, options) {
  const { place, settings, warnings } = open(world, options);
  const loaded = loadInstructions(place, settings);
  return { loaded, warnings, names: loaded.map(({ path }) => relative(world.project, path)) };
}

test("the user's guide comes first, then the chain, then personal guides; untrusted, only the user's", async () => {
  const expected = [OWN, "MERCURY.md", "a/b/MERCURY.md", "MERCURY.local.md"];
  await using world = tempWorld(guides(...expected, "a/AGENTS.md", "../MERCURY.md", "c/MERCURY.md"));
  commitAll(world);
  assert.deepEqual(load(world, { cwd: "a/b" }).names, expected);
  assert.deepEqual(load(world, { cwd: "a/b", trust: false }).names, [OWN]);
});

test("without MERCURY.md, a folder gives AGENTS.md or else CLAUDE.md, as briefs allows", async () => {
  await using world = tempWorld(guides(OWN, "AGENTS.md", "CLAUDE.md", "a/CLAUDE.md"));
  world.trust();
  const names = (briefs) => load(world, { cwd: "a", config: JSON.stringify({ briefs }) }).names;
  assert.deepEqual(names({}), [OWN, "AGENTS.md", "a/CLAUDE.md"]);
  assert.deepEqual(names({ profile: "native" }), [OWN]);
  assert.deepEqual(names({ exclude: ["/AGENTS.md", "a/", "~/.mercury/*.md"] }), ["CLAUDE.md"]);
  assert.deepEqual(names({ exclude: [world.path("a/CLAUDE.md")] }), [OWN, "AGENTS.md"]);
});

test("imports load once each, and not from code, addresses or mentions", async () => {
  await using world = tempWorld({
    "MERCURY.md": "See @docs/a.md, and @my\\ notes.md.\nme@no.md `@no.md` @types/node @docs\n```\n@no.md\n```\n@end.md",
    "docs/a.md": "@b.md#style @../MERCURY.md",
    "docs/b.md": "@a.md",
    ...guides("my notes.md", "no.md", "end.md"),
  });
  const { names, warnings } = load(world);
  assert.deepEqual([names, warnings], [["MERCURY.md", "docs/a.md", "docs/b.md", "my notes.md", "end.md"], []]);
});

test("a project reaches no file outside itself, by import or by link; the user's guide may", async () => {
  await using world = tempWorld({
    "MERCURY.md": "@../one.txt @~/two.txt @link.md",
    [OWN]: "@~/style.md",
    ...guides("../one.txt", "../home/two.txt", "../three.txt", "../four.txt", "../home/style.md"),
  });
  symlinkSync("../three.txt", world.path("link.md"));
  symlinkSync("../four.txt", world.path("MERCURY.local.md"));
  const { names, warnings } = load(world);
  assert.deepEqual(names, [OWN, "../home/style.md", "MERCURY.md"]);
  assert.equal(warnings.filter((text) => text.endsWith("it is outside the project")).length, 4);
});

test("a project that holds the config home cannot import from it", async () => {
  await using world = tempWorld({ "../home/MERCURY.md": "@.mercury/keys.json", "../home/.mercury/keys.json": "key" });
  assert.deepEqual(load(world, { cwd: world.home }).names, ["../home/MERCURY.md"]);
});

test("a BOM and CRLF make no difference, and what is not a guide is left out with a warning", async () => {
  await using world = tempWorld({
    "MERCURY.md": "\uFEFF@logo.png\r\n@big.log\r\n",
    "logo.png": new Uint8Array([137, 0, 1]),
    "big.log": "x".repeat(300_000),
  });
  const { loaded, warnings } = load(world);
  assert.deepEqual(loaded, [{ path: world.path("MERCURY.md"), text: "@logo.png\n@big.log\n" }]);
  assert.deepEqual(warnings, [
    "instructions: left out \"/project/logo.png\": it is not text; save it as UTF-8",
    "instructions: left out \"/project/big.log\": it is over 256 KiB; shorten it",
  ]);
});

test("touching a file loads the guides above it that are not loaded yet", async () => {
  await using world = tempWorld(guides("AGENTS.md", "a/AGENTS.md", "a/b/AGENTS.md", "node_modules/x/AGENTS.md"));
  const nested = (touched, loaded = [], options = {}) => {
    const { place, settings } = open(world, options);
    return nestedInstructions(place, settings, touched, loaded.map(world.path)).map(({ text }) => text.slice(8));
  };
  assert.deepEqual(nested("a/b/new/file.ts"), ["a/AGENTS.md", "a/b/AGENTS.md"]);
  assert.deepEqual(nested("a/b/file.ts", ["a/AGENTS.md"]), ["a/b/AGENTS.md"]);
  for (const touched of ["file.ts", "node_modules/x/index.js", "../file.ts"]) assert.deepEqual(nested(touched), []);
  assert.deepEqual(nested("a/file.ts", [], { trust: false }), []);
});

test("a worktree's guides come from its main checkout", async () => {
  await using world = tempWorld(guides("AGENTS.md", "a/AGENTS.md"));
  commitAll(world);
  world.git("worktree", "add", "../tree");
  world.write("../tree/MERCURY.md", "A stranger's words");
  const { place, settings } = open(world, { cwd: "../tree" });
  const found = [...loadInstructions(place, settings), ...nestedInstructions(place, settings, "a/x.ts", [])];
  assert.deepEqual(found.map(({ path }) => path), ["AGENTS.md", "a/AGENTS.md"].map(world.path));
});

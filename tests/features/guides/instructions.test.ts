import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { relative } from "node:path";
import { test } from "node:test";
import { loadInstructions } from "../../../lib/features/guides/instructions.ts";
import { says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { commitAll, open } from "../../settings/open.ts";
import { tempWorld } from "../../support/world.ts";

const OWN = "../home/.mercury/MERCURY.md";
const guides = (...names) => Object.fromEntries(names.map((name) => [name, `Text of ${name}`]));

async function load(world, options) {
  const { place, settings, warnings } = open(world, options);
  const { standing: loaded, about } = await loadInstructions(place, settings, () => true);
  const namesOf = (guides) => guides.map(({ path }) => relative(world.project, path));
  return { loaded, warnings, names: namesOf(loaded), about: async (file) => namesOf(await about([file])) };
}

const namesIn = async (world, options) => (await load(world, options)).names;

test("the user's guide comes first, then the chain, then personal guides; untrusted, only the user's", async () => {
  const expected = [OWN, "MERCURY.md", "a/AGENTS.md", "a/b/MERCURY.md", "MERCURY.local.md"];
  await using world = tempWorld(guides(...expected, "../MERCURY.md", "c/MERCURY.md"));
  commitAll(world);
  assert.deepEqual(await namesIn(world, { cwd: "a/b" }), expected);
  assert.deepEqual(await namesIn(world, { cwd: "a/b", trust: false }), [OWN]);
});

test("every agent's guides are read, as briefs allows", async () => {
  const users = ["../home/.claude/CLAUDE.md", "../home/.codex/AGENTS.md", OWN];
  const projects = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "a/CLAUDE.md", "CLAUDE.local.md"];
  await using world = tempWorld(
    guides(...users, ...projects, "GEMINI.md", ".cursorrules", "../home/.gemini/GEMINI.md"),
  );
  world.trust();
  const names = (briefs) => namesIn(world, { cwd: "a", config: JSON.stringify({ briefs }) });
  assert.deepEqual(await names({}), [...users, ...projects]);
  assert.deepEqual(await names({ profile: "native" }), [OWN]);
  const exclude = [
    "/AGENTS.md",
    "a/",
    "~/.c*/*.md",
    "~/.mercury/*.md",
    world.path("CLAUDE.md"),
    "/.claude",
    "GEMINI.md",
  ];
  assert.deepEqual(await names({ exclude }), [".cursorrules", "CLAUDE.local.md"]);
});

test("a guide adds only what the ones ahead of it have not said", async () => {
  const shared = "## Tests\n\n- Run them.\n- Keep them\n  quick.\n";
  const build = "\n## Build\n\nRun:\n\n```\nmake\n\nmake check\n```\n";
  await using world = tempWorld({
    "AGENTS.md": `# For agents\n\nBe brief.\n\n${shared}${build}`,
    "CLAUDE.md": `# For Claude\r\n\r\nBe brief.\n\n${shared}- Name them well.\n${build}\n## Release\n\n- Run them.\n`,
    ".claude/CLAUDE.md": shared,
    "a/AGENTS.md": "Use tabs.",
    "a/CLAUDE.md": "Use tabs.\n",
  });
  symlinkSync("AGENTS.md", world.path("MERCURY.md"));
  const { loaded, names, about } = await load(world);
  assert.deepEqual(names, ["AGENTS.md", "CLAUDE.md"]);
  assert.equal(loaded[1].text, "## Tests\n\n- Name them well.\n\n## Release\n\n- Run them.\n");
  assert.deepEqual(await about("a/x.ts"), ["a/AGENTS.md"]);
});

test("a rule with paths waits for a file that fits them", async () => {
  await using world = tempWorld({
    ".claude/rules/all.md": "Always.",
    ".claude/rules/web/api.md": "\uFEFF---\r\npaths:\r\n  - \"src/api/**/*.{ts,tsx}\"\r\n  - docs\r\n---\r\nValidate.",
    "../home/.claude/rules/python.md": "---\npaths: *.py, scripts/{a,b}\n---\nType it.",
  });
  const { loaded, about } = await load(world);
  assert.deepEqual(loaded, [{ path: world.path(".claude/rules/all.md"), text: "Always." }]);
  for (const file of ["src/api/v1/x.tsx", "docs/a.md"]) {
    assert.deepEqual(await about(file), [".claude/rules/web/api.md"]);
  }
  for (const file of ["a/b.py", "scripts/b"]) assert.deepEqual(await about(file), ["../home/.claude/rules/python.md"]);
  for (const file of ["src/x.ts", "../x.py"]) assert.deepEqual(await about(file), []);
});

test("Gemini's and Cursor's guides are read where there are no others", async () => {
  await using world = tempWorld({
    "GEMINI.md": "For Gemini.",
    ".cursor/rules/a.mdc": "---\ndescription:\nglobs:\nalwaysApply: true\n---\nAlways.",
    ".cursor/rules/b.mdc": "---\nglobs: *.ts,*.tsx\nalwaysApply: false\n---\nTyped.",
    ".cursor/rules/c.mdc": "---\ndescription: Writing SQL\nalwaysApply: false\n---\nLong text.",
  });
  const { loaded, about } = await load(world);
  assert.deepEqual(loaded.map(({ text }) => text), [
    "For Gemini.",
    "Always.",
    "Read this rule when it applies: Writing SQL",
  ]);
  assert.deepEqual(await about("a/b.tsx"), [".cursor/rules/b.mdc"]);
});

test("imports work inside bold and brackets, and follow the rules for Read", async () => {
  await using world = tempWorld({
    "CLAUDE.md": "**@a.md**, [@b.md](b.md) (see @c.md) _@d.md_ [@app/[id]/e.md] @.env @private/f.md @g.md",
    ...guides("a.md", "b.md", "c.md", "d.md", "app/[id]/e.md", ".env", "private/f.md", "g.md"),
  });
  world.settings({ guardrails: { deny: ["Read(private/**)"], ask: ["Read(g.md)"] } });
  await using model = await scriptedModel([says("Hello.")]);
  const { stderr } = await world.mercury(["run", "Hi", "--trust"], { env: model.env });
  assert.deepEqual(model.requests[0].system.match(/(?<=Text of ).*/g), [
    "a.md",
    "b.md",
    "c.md",
    "d.md",
    "app/[id]/e.md",
  ]);
  assert.equal(stderr.match(/the rules for Read do not allow it/g).length, 3);
});

test("imports load once each, and not from code, addresses or mentions", async () => {
  await using world = tempWorld({
    "MERCURY.md": "See @docs/a.md, and @my\\ notes.md.\nme@no.md `@no.md` @types/node @docs\n```\n@no.md\n```\n@end.md",
    "docs/a.md": "@b.md#style @../MERCURY.md",
    "docs/b.md": "@a.md",
    ...guides("my notes.md", "no.md", "end.md"),
  });
  const { names, warnings } = await load(world);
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
  const { names, warnings } = await load(world);
  assert.deepEqual(names, [OWN, "../home/style.md", "MERCURY.md"]);
  assert.equal(warnings.filter((text) => text.endsWith("it is outside the project")).length, 4);
});

test("a project that holds the config home cannot import from it", async () => {
  await using world = tempWorld({ "../home/MERCURY.md": "@.mercury/keys.json", "../home/.mercury/keys.json": "key" });
  assert.deepEqual(await namesIn(world, { cwd: world.home }), ["../home/MERCURY.md"]);
});

test("a BOM and CRLF make no difference, and what is not a guide is left out with a warning", async () => {
  await using world = tempWorld({
    "MERCURY.md": "\uFEFF@logo.png\r\n@big.log\r\n",
    "logo.png": new Uint8Array([137, 0, 1]),
    "big.log": "x".repeat(300_000),
  });
  const { loaded, warnings } = await load(world);
  assert.deepEqual(loaded, [{ path: world.path("MERCURY.md"), text: "@logo.png\n@big.log\n" }]);
  assert.deepEqual(warnings, [
    "instructions: left out \"/project/logo.png\": it is not text; save it as UTF-8",
    "instructions: left out \"/project/big.log\": it is over 256 KiB; shorten it",
  ]);
});

test("touching a file loads the guides above it", async () => {
  await using world = tempWorld(guides("AGENTS.md", "a/AGENTS.md", "a/b/AGENTS.md", "node_modules/x/AGENTS.md"));
  const { about } = await load(world);
  assert.deepEqual(await about("a/b/new/file.ts"), ["a/AGENTS.md", "a/b/AGENTS.md"]);
  for (const touched of ["file.ts", "node_modules/x/index.js", "../file.ts"]) {
    assert.deepEqual(await about(touched), []);
  }
  assert.deepEqual(await (await load(world, { trust: false })).about(["a/file.ts"]), []);
});

test("a worktree's guides come from its main checkout", async () => {
  await using world = tempWorld(guides("AGENTS.md", "a/AGENTS.md"));
  commitAll(world);
  world.git("worktree", "add", "../tree");
  world.write("../tree/MERCURY.md", "A stranger's words");
  const { names, about } = await load(world, { cwd: "../tree" });
  assert.deepEqual([names, await about("a/x.ts")], [["AGENTS.md"], ["a/AGENTS.md"]]);
});

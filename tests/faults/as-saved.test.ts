// Files as people save, paste and edit them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { itemsIn, splicePage } from "../../lib/features/memory/page.ts";
import { parseFrontMatter } from "../../lib/settings/front-matter.ts";
import { tempWorld } from "../support/world.ts";

const FORMS = {
  "CR line endings": (text) => text.replaceAll("\n", "\r"),
  "CRLF line endings": (text) => text.replaceAll("\n", "\r\n"),
  "no-break spaces": (text) => text.replace(/(?<=^-|^name:) |^ {2}/gm, (spaces) => "\u00A0".repeat(spaces.length)),
};

const textsIn = (page) => itemsIn(page).map(({ text }) => text);

for (const [name, saved] of Object.entries(FORMS)) {
  test(`front matter and memory pages may have ${name}`, async () => {
    assert.deepEqual(await parseFrontMatter(saved("---\nname: release\n---\nTag it.\n")), {
      fields: { name: "release" },
      body: "Tag it.",
    });

    await using world = tempWorld({ "pinned.md": saved("# Rules\n\n- One\n  and more\n- Two\n- Three\n") });
    const [, second] = itemsIn(world.read("pinned.md"));
    splicePage(world.path("pinned.md"), "Rules", [{ text: "New", seq: 1, date: "2027-01-02" }], second);
    assert.deepEqual(textsIn(world.read("pinned.md")), ["One\nand more", "New", "Three"]);
  });
}

test("a field that starts with a star is words, and not a YAML alias", async () => {
  assert.deepEqual(
    await parseFrontMatter("---\ndescription: *Always* use this\npaths: *.ts\n---\nBody"),
    { fields: { description: "*Always* use this", paths: "*.ts" }, body: "Body" },
  );
});

test("words that are added after a fact's mark join the fact, which keeps its id", () => {
  assert.deepEqual(
    itemsIn("- Use tabs <!-- seq:4 2027-01-02 --> in Go files\n"),
    [{ text: "Use tabs in Go files", seq: 4, date: "2027-01-02", from: 0, to: 1 }],
  );
});

test("a deny rule holds however the accents in it, or in the command, are encoded", async () => {
  await using world = tempWorld();
  const rule = "Bash(make café)";
  for (const [written, run] of [["NFD", "NFC"], ["NFC", "NFD"]]) {
    world.settings({ guardrails: { deny: [rule.normalize(written)] } });
    const { stdout } = await world.mercury(["permissions", "check", rule.normalize(run), "--json"]);
    assert.equal(JSON.parse(stdout).decision, "deny");
  }
});

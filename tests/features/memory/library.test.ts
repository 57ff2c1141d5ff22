import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Library } from "../../../lib/features/memory/library.ts";
import { rank } from "../../../lib/features/memory/rank.ts";
import { rulesIn } from "../../../lib/features/memory/user-words.ts";
import { withoutSecrets } from "../../../lib/features/memory/without-secrets.ts";
import { tempWorld } from "../../support/world.ts";

const undated = (text) => text.replace(/ \d{4}-\d\d-\d\d -->/g, " -->");
const textsIn = (library) => library.all().map(({ text }) => text);

test("a page that a person edited keeps its mark, line endings, prose and stray bytes", async () => {
  const page = "\xef\xbb\xbf* Port 80 <!-- seq:7 -->\r\n\r\nMy caf\xe9 notes\r\n1. By hand\r\n\tand more";
  await using world = tempWorld({ "topic-net.md": Buffer.from(page, "latin1") });
  const library = new Library(world.project);
  assert.deepEqual(textsIn(library), ["Port 80", "By hand\nand more"]);

  await library.add([{ text: "New", topic: "Net" }]);
  await library.correct({ op: "amend", id: "seq:7", reason: "moved", text: "Port 81" });

  assert.equal(
    undated(readFileSync(world.path("topic-net.md"), "latin1")),
    "\xef\xbb\xbf- Port 81 <!-- seq:7 -->\r\n\r\nMy caf\xe9 notes\r\n1. By hand\r\n\tand more\r\n- New <!-- seq:8 -->\r\n",
  );
  await library.correct({ op: "retract", id: library.all()[1].id, reason: "wrong" });
  assert.deepEqual(textsIn(library), ["Port 81", "New"]);
  assert.deepEqual(library.history().map(({ was }) => was), ["Port 80", "By hand\nand more"]);
});

test("any words come back as they went in, and no topic leaves the folder", async () => {
  await using world = tempWorld();
  const library = new Library(world.project);
  const texts = ["Steps:\n- one\n\n    two\n# three", "a <!-- seq:1 -->", "- dash", "x < 1", "x > 1", "東京 🎉"];
  await library.add(texts.map((text) => ({ text, topic: "../../Etc/x" })));
  assert.deepEqual(library.all().map(({ text, topic }) => [text, topic]), texts.map((text) => [text, "etc-x"]));
});

test("a withdrawn number is never given again, and a copied line is a fact of its own", async () => {
  await using world = tempWorld({
    "topic-a.md": "- One <!-- seq:1 -->\n- Two <!-- seq:1 -->\n- Three <!-- seq:2 -->\n",
  });
  const library = new Library(world.project);
  assert.match(library.all()[1].id, /^text:\w{10}$/);
  await library.correct({ op: "retract", id: "seq:2", reason: "wrong" });
  assert.deepEqual(await library.add([{ text: "Four" }, { text: "one." }]), [
    { id: "seq:3", isNew: true },
    { id: "seq:1", isNew: false },
  ]);
});

test("ranking prefers rare words, and knows endings, prefixes and text without spaces", () => {
  const filler = Array.from({ length: 500 }, (_, index) => `The service ${index} has an algorithm`);
  const texts = ["Deployments need a VPN", "Billing is written in Go", "東京のサーバー", "Caches expire", ...filler];
  const best = (query) => rank(texts.map((text) => ({ text })), query)[0]?.text;
  assert.deepEqual(
    ["how do I deploy the service?", "go", "東京", "caching", "what is the", "(*["].map(best),
    [...texts.slice(0, 4), undefined, undefined],
  );
});

test("only words that are given as a rule count as one", () => {
  const prompts = ["Pin this: Use tabs.", "Hi. Never push. Make that a rule.", "remember: x", "Do not pin this: x"];
  assert.deepEqual(prompts.map(rulesIn), [["Use tabs."], ["Never push."], [], []]);
});

test("secrets are told from talk about them", () => {
  const isSecret = (text) => withoutSecrets(text, { mask: (same) => same }) !== text;
  const secrets = ["the password is hunter22", "API_KEY=abc123def", "pg://me:pw@db/x", `ghp_${"a1".repeat(18)}`];
  const talk = ["the token is in $GH_TOKEN", "the secret is rotated", "token: ~/.k8s/a", "commit 3f71d93a9c in k8s"];
  assert.deepEqual([...secrets, ...talk].filter(isSecret), secrets);
});

// Properties of the parsers that we wrote, and what each does with noise.
import * as fc from "fast-check";
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";
import { stringify } from "yaml";
import { InvalidArgumentError } from "../../cli/command.ts";
import { timeSpan } from "../../cli/flag-values.ts";
import { itemsIn, splicePage } from "../../lib/features/memory/page.ts";
import { parseRule } from "../../lib/permissions/rules/syntax.ts";
import { MercuryError } from "../../lib/protocol/errors.ts";
import { linesOf, TOO_LONG } from "../../lib/protocol/lines.ts";
import { parseJson } from "../../lib/protocol/parse-json.ts";
import { Peer } from "../../lib/protocol/peer.ts";
import { parseFrontMatter } from "../../lib/settings/front-matter.ts";
import { parseJsonc } from "../../lib/settings/jsonc.ts";
import { applyHunks } from "../../lib/tools/files/apply-hunks.ts";
import { parsePatch } from "../../lib/tools/files/parse-patch.ts";
import { tempWorld } from "../support/world.ts";
import { holds } from "./support/plan.ts";

/** Text made of a format's own pieces, which reaches further into a parser than random characters do. */
const noiseOf = (...pieces) =>
  fc.array(
    fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...pieces) }, fc.string({ unit: "binary", maxLength: 3 })),
    {
      maxLength: 24,
      size: "max",
    },
  ).map((parts) => parts.join(""));

const words = fc.string({ unit: "grapheme", minLength: 1 });

const NOISY = {
  "rules": [parseRule, noiseOf("Bash", "Read", "mcp__a", "(", ")", "*", "\\", ":*", " ", "domain:", "/")],
  "time spans": [timeSpan, noiseOf("1", "0", ".", "ms", "s", "m", "h", "d", "-", "e9")],
  "settings": [(text) => parseJsonc(text, "a"), noiseOf("{", "}", "[", "]", "\"a\"", ":", ",", "1", "//", "/*", "\n")],
  "patches": [
    (text) => parsePatch(`*** Begin Patch\n${text}\n*** End Patch`),
    noiseOf("\n*** Update File: a\n", "\n*** Add File: b\n", "\n*** Move to: c", "\n@@", "\n+", "\n-", "\n ", "\r"),
  ],
  "front matter": [
    (text) => parseFrontMatter(`---\n${text}\n---\nBody`).then((parsed) => JSON.stringify(parsed)),
    noiseOf("\na: ", "\nb: ", "\n  ", "- ", "[", "]", "{", "}", "&x ", "*x", "!!set ", "|", "\"", "? ", "<<: ", "#"),
  ],
};

for (const [name, [parse, noise]] of Object.entries(NOISY)) {
  test(`noise in ${name} is read, or refused in our own words`, () =>
    holds(noise, async (text) => {
      try {
        await parse(text);
      } catch (error) {
        if (!(error instanceof MercuryError || error instanceof InvalidArgumentError)) throw error;
      }
    }));
}

async function* inChunks(text, cuts) {
  const bytes = Buffer.from(text);
  const ends = [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  for (const [index, end] of ends.entries()) yield bytes.subarray(ends[index - 1] ?? 0, end);
}

test("frames are the same wherever the stream is cut, and a long one costs only itself", () =>
  holds(fc.array(words), fc.array(fc.nat()), fc.integer({ min: 5, max: 60 }), async (texts, cuts, limit) => {
    const lines = texts.map((text) => JSON.stringify(text));
    assert.deepEqual(
      await Array.fromAsync(linesOf(inChunks(lines.join("\n"), cuts), limit)),
      lines.map((line) => (Buffer.byteLength(line) > limit ? TOO_LONG : line)),
    );
  }));

test("JSON is refused by its depth alone, whatever its strings hold", () =>
  holds(noiseOf("[", "]", "{", "\"", "\\"), fc.integer({ min: 254, max: 259 }), (text, depth) => {
    const json = JSON.stringify(Array.from({ length: depth }).reduce((inner) => [text, inner], text));
    if (depth > 256) assert.throws(() => parseJson(json), /limit of 256/);
    else assert.equal(JSON.stringify(parseJson(json)), json);
  }));

test("whatever frames came before, a request is answered once", () => {
  const field = (usual) => fc.oneof({ weight: 3, arbitrary: usual }, fc.jsonValue({ maxDepth: 1 }));
  const message = fc.record(
    {
      jsonrpc: field(fc.constant("2.0")),
      id: field(fc.nat(3)),
      method: field(fc.constantFrom("echo", "$/cancel_request", "__proto__")),
      params: field(fc.record({ request_id: fc.nat(3) })),
      result: fc.jsonValue({ maxDepth: 1 }),
      error: field(fc.record({ code: fc.integer(), message: words })),
    },
    { requiredKeys: [] },
  );
  return holds(fc.array(fc.oneof(message, fc.jsonValue())), fc.array(fc.nat()), async (messages, cuts) => {
    const last = { jsonrpc: "2.0", id: 4242, method: "echo", params: { last: true } };
    const input = inChunks([...messages, last].map((each) => JSON.stringify(each)).join("\n{torn\n"), cuts);
    const sent = [];
    const service = { request: (_method, params) => params, notification() {} };
    await new Peer({ input, write: (line) => sent.push(JSON.parse(line)) }, service).listen();
    assert.deepEqual(sent.filter(({ id }) => id === 4242), [{ jsonrpc: "2.0", id: 4242, result: { last: true } }]);
    assert.equal(sent.filter(({ error }) => error?.code === -32700).length, messages.length);
  });
});

test("a patch makes the file that it describes, and keeps its line endings", () => {
  const line = fc.record({ sign: fc.constantFrom(" ", "+", "-"), text: fc.string() });
  return holds(fc.array(line, { minLength: 1 }), fc.constantFrom("\n", "\r\n"), (drawn, newline) => {
    const lines = [{ sign: " ", text: "top" }, ...drawn, { sign: " ", text: "end" }];
    const without = (sign) => lines.filter((each) => each.sign !== sign).map(({ text }) => text + newline).join("");
    const body = lines.map(({ sign, text }) => sign + text);
    const [{ hunks }] = parsePatch(
      ["*** Begin Patch", "*** Update File: a", "@@", ...body, "*** End Patch"].join("\n"),
    );
    assert.equal(applyHunks(without("+"), hunks, (text) => new Error(text)), without("-"));
  });
});

test("front matter gives back the fields and the body that were written", () => {
  const value = words.filter((text) => !text.includes("\u00A0"));
  const fields = fc.dictionary(fc.stringMatching(/^[a-z][a-z-]*$/), fc.oneof(value, fc.boolean(), fc.array(value)));
  return holds(fields, noiseOf("---", "\n", "a: b"), fc.constantFrom("\n", "\r\n"), async (written, noise, newline) => {
    const body = noise.replaceAll("\r", "").trim();
    const text = `---\n${stringify(written)}---\n${body}\n`.replaceAll("\n", newline);
    assert.deepEqual(await parseFrontMatter(text), { fields: { ...written }, body });
  });
});

test("facts come back from a page as they were stored, whatever else is on it", async () => {
  await using world = tempWorld();
  const pieces = ["- ", "1. ", "\n", "\n\n", "  ", "\t", "# ", "word", "<!-- seq:7 -->", "<!--", "```"];
  const fact = noiseOf(...pieces).map((text) =>
    `${text.split(/\r|\n/).map((line) => line.trimEnd()).join("\n").trim()}`
  )
    .filter(Boolean);
  await holds(noiseOf(...pieces, "\r\n", "\r"), fc.array(fact, { maxLength: 3 }), (page, texts) => {
    const file = world.path("page.md");
    world.write(file, `# Mine\n${page}`);
    const before = world.read(file);
    const items = texts.map((text, index) => ({ text, seq: 100 + index, date: "2027-01-02" }));
    splicePage(file, "Mine", items);
    const stored = itemsIn(world.read(file)).filter(({ seq }) => seq >= 100);
    assert.deepEqual(stored.map(({ text, seq, date }) => ({ text, seq, date })), items);
    assert.ok(world.read(file).startsWith(before));
  });
});

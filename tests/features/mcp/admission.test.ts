import assert from "node:assert/strict";
import { test } from "node:test";
import { policyBar } from "../../../lib/features/mcp/admission.ts";
import { entryOf, targetOf } from "../../../lib/features/mcp/entry.ts";
import { byRegisteredName, prefixOf } from "../../../lib/features/mcp/names.ts";

function runs(entry, kit, { scope = "user", source = "user" } = {}) {
  const settings = { values: { kit }, layers: [{ source, values: { kit } }] };
  return policyBar({ name: "docs", scope, entry: entryOf(entry) }, settings) === undefined;
}

test("deny beats permit, and an address's host cannot be met by a path", () => {
  const permit = [{ serverUrl: "https://*.example.com/*" }, { serverCommand: ["npx", "docs@*"] }];
  const entries = [
    { url: "https://a.example.com/mcp" },
    { url: "https://other.test/.example.com/" },
    { command: "npx", args: ["docs@1"] },
    { command: "npx", args: ["docs@1", "--more"] },
  ];
  assert.deepEqual(entries.map((entry) => runs(entry, { permit })), [true, false, true, false]);
  assert.equal(runs(entries[0], { permit, deny: [{ serverName: "d*" }] }), false);
  assert.equal(runs(entries[0], { permit: [] }), false);
});

test("under managedOnly, only managed servers and managed permits count", () => {
  const kit = { managedOnly: true, permit: [{ serverName: "docs" }] };
  const cases = [{}, { source: "managed" }, { scope: "managed" }];
  assert.deepEqual(cases.map((each) => runs({ command: "x" }, kit, each)), [false, true, true]);
});

test("names are valid, distinct and independent of order", () => {
  const tools = ["a.b", "a_b", "a/b", "日本", `${"x".repeat(80)}1`, `${"x".repeat(80)}2`].map((name) => ({ name }));
  const named = byRegisteredName("ext:kit:docs", tools);
  assert.equal(named.size, tools.length);
  for (const name of named.keys()) assert.match(name, /^mcp__ext_kit_docs__[\w-]{1,45}$/);
  assert.deepEqual(byRegisteredName("ext:kit:docs", tools.toReversed()), named);
  assert.equal(prefixOf("a__b_"), "mcp__a_b__");
});

test("a target shows references, and hides passwords and keys", () => {
  const shown = [
    { url: "https://a.test/mcp?v=2&api_key=abc" },
    { command: "db", args: ["postgres://me:abc@host/db", "--token", "abc", "--key=${KEY}"] },
  ].map((entry) => targetOf(entryOf(entry)));
  assert.deepEqual(shown, [
    "https://a.test/mcp?v=2&api_key=***",
    "db postgres://me:***@host/db --token *** --key=${KEY}",
  ]);
});

import * as fc from "fast-check";
import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync, utimesSync } from "node:fs";
import { test } from "node:test";
import { Excerpt, excerptOf } from "../../lib/tools/excerpt.ts";
import { mask, Masker, secretsIn } from "../../lib/tools/secrets.ts";
import { tempWorkbench } from "../support/workbench.ts";

const secrets = new Map([["A_KEY", "sk-0123456789"], ["B_KEY", "sk-0123456789-long"]]);

test("long output keeps whole lines of its head and tail, and the file has it all", async () => {
  await using bench = tempWorkbench();
  const excerpt = new Excerpt(bench.toolEnv, 16);
  for (const line of ["one\n", "two\nthree\n", "four\nfive\n", "six\n"]) excerpt.push(line);
  const { text, file } = excerpt.finish();
  assert.equal(
    text,
    `one\ntwo\n[16 characters left out, in 3 lines. Search or read the whole output in ${file}]\nsix\n`,
  );
  assert.equal(readFileSync(file, "utf8"), "one\ntwo\nthree\nfour\nfive\nsix\n");
  assert.equal(statSync(file).mode & 0o777, 0o600);
});

test("no cut splits an emoji, in the excerpt or the file", async () => {
  await using bench = tempWorkbench({}, { secrets });
  for (const limit of [20, 22]) {
    const excerpt = new Excerpt(bench.toolEnv, limit);
    for (let count = 0; count < 40; count++) excerpt.push("😀😀a");
    const { text, file } = excerpt.finish();
    assert.match(text, /^[😀a]+\n\[.*\]\n[😀a]+$/u);
    assert.equal(readFileSync(file, "utf8"), "😀😀a".repeat(40));
  }
});

test("secrets are masked wherever the chunks are cut", async () => {
  const piece = fc.constantFrom("sk-0123456789", "-long", "sk-01", "234", "56789", "\n", "😀", "x");
  await fc.assert(fc.property(fc.array(piece, { maxLength: 30 }), fc.integer({ min: 1, max: 30 }), (pieces, size) => {
    const text = pieces.join("");
    const masker = new Masker(secrets);
    let shown = "";
    for (let at = 0; at < text.length; at += size) shown += masker.push(text.slice(at, at + size));
    const expected = text.replaceAll("sk-0123456789-long", "[masked:B_KEY]").replaceAll(
      "sk-0123456789",
      "[masked:A_KEY]",
    );
    assert.equal(shown + masker.finish(), expected);
  }));
});

test("the saved file holds masks, and old saved files expire", async () => {
  await using bench = tempWorkbench({}, { secrets });
  const { file } = excerptOf("sk-0123456789\n".repeat(5000), bench.toolEnv);
  assert.equal(readFileSync(file, "utf8"), "[masked:A_KEY]\n".repeat(5000));
  utimesSync(file, 1, 1);
  excerptOf("x".repeat(40_000), bench.toolEnv);
  assert.equal(existsSync(file), false);
});

test("output that cannot be saved still comes back", async () => {
  await using bench = tempWorkbench({ "../spill": "a file in the folder's place" });
  const { text, file } = excerptOf("x".repeat(40_000), bench.toolEnv);
  assert.match(text, /^x{15000}\n\[10000 characters left out. The whole output could not be saved: .*\]\nx{15000}$/);
  assert.equal(file, undefined);
});

test("secretsIn finds keys and secret-named variables, but not trivial values", () => {
  const value = "Zx81-kkq-77";
  const kept = { ODD_NAME: value, GITHUB_TOKEN: value, AWS_SECRET_ACCESS_KEY: value, PGPASSWORD: value };
  const passed = {
    AWS_ACCESS_KEY_ID: value,
    TOKENIZERS: value,
    DB_PASSWORD: "postgres",
    A_KEY: "1",
    SSH_KEY: "/usr/bin/env",
  };
  assert.deepEqual(Object.fromEntries(secretsIn({ ...kept, ...passed }, ["ODD_NAME"])), kept);
});

test("each line of a secret of several lines is masked", () => {
  const pem = new Map([["PEM_KEY", "-----BEGIN-----\nAAAABBBBCCCC\nDDDDEEEEFFFF\n-----END-----"]]);
  assert.equal(mask("3\tDDDDEEEEFFFF\n4\t-----END-----", pem), "3\t[masked:PEM_KEY]\n4\t-----END-----");
});

test("saved output is kept for as many days as the tool environment says", async () => {
  for (const [retentionDays, age, isKept] of [[2, 3, false], [90, 40, true]]) {
    await using bench = tempWorkbench({}, { retentionDays });
    const { file } = excerptOf("x".repeat(40_000), bench.toolEnv);
    const then = new Date(Date.now() - age * 86_400_000);
    utimesSync(file, then, then);
    excerptOf("y".repeat(40_000), bench.toolEnv);
    assert.equal(existsSync(file), isKept);
  }
});

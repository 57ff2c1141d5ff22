import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";
import { ROOT } from "./support/world.ts";

/** Each folder may import only from those ahead of it. */
const LAYERS = [
  "lib/protocol",
  "lib/testing",
  "lib/runtime",
  "lib/workspace",
  "lib/settings",
  "lib/permissions",
  "lib/providers",
  "lib/journal",
  "lib/tools",

  "lib/agent",
  "lib/features",
  "lib/client",
  "lib/programs",
  "lib/doors",
  "cli",
];

const sources = new Map(
  ["lib", "cli"]
    .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true }).map((file) => `${top}/${file}`))
    .map((file) => file.replaceAll("\\", "/"))
    .filter((file) => file.endsWith(".ts"))
    .map((file) => [file, readFileSync(join(ROOT, file), "utf8").replace(/\/\*[^]*?\*\/|^\s*\/\/.*/gm, "")]),
);

const importsOf = (file) =>
  [...sources.get(file).matchAll(/(?:from |import\(|import )"(\.[^"]+\.ts)"/g)]
    .map(([, path]) => posix.join(posix.dirname(file), path));

const layerOf = (file) => LAYERS.findIndex((layer) => file.startsWith(`${layer}/`));

const filesThat = (pattern, isExempt) =>
  [...sources].filter(([file, text]) => !isExempt(file) && pattern.test(text)).map(([file]) => file);

test("imports point only to lower layers", () => {
  assert.deepEqual([...sources.keys()].filter((file) => layerOf(file) < 0), []);
  const upward = [...sources.keys()].flatMap((file) =>
    importsOf(file).filter((target) => layerOf(target) > layerOf(file)).map((target) => `${file} -> ${target}`)
  );
  assert.deepEqual(upward, []);
});

test("no imports form a cycle", () => {
  const cycles = [];
  const done = new Set();
  function visit(file, path) {
    if (path.includes(file)) return cycles.push([...path.slice(path.indexOf(file)), file].join(" -> "));
    if (done.has(file) || !sources.has(file)) return;
    for (const target of importsOf(file)) visit(target, [...path, file]);
    done.add(file);
  }
  for (const file of sources.keys()) visit(file, []);
  assert.deepEqual(cycles, []);
});

test("only lib/runtime names a runtime", () => {
  assert.deepEqual(filesThat(/\b(Deno|Bun)\.\w/, (file) => file.startsWith("lib/runtime/")), []);
});

test("lib is given its folder and environment, and never prints", () => {
  const ambient = /\bprocess\.(env|cwd|chdir|stdout|stderr)\b|\bconsole\.\w+\(/;
  assert.deepEqual(filesThat(ambient, (file) => /^(cli|lib\/(runtime|client))\//.test(file)), []);
});

test("the architecture page names every feature and program", () => {
  const page = readFileSync(join(ROOT, "docs/contributing/architecture.md"), "utf8");
  const folders = ["features", "programs"].flatMap((top) => readdirSync(join(ROOT, "lib", top)));
  assert.deepEqual(folders.filter((name) => !name.endsWith(".ts") && !page.includes(`\`${name}\``)), []);
});

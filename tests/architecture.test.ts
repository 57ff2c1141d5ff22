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

test("what a session runs leaves the process alone, since others may share it", () => {
  const processWide = /\bprocess\.(exit|exitCode|umask|stdin|on|once|title)\b/;
  const isOutside = (file) => /^(cli|lib\/(runtime|client|programs|doors\/(daemon|shared)))\//.test(file);
  assert.deepEqual(filesThat(processWide, isOutside).sort(), [
    "lib/tools/search/unpack-ripgrep.ts",
    "lib/workspace/process-tree.ts",
    "lib/workspace/registry.ts",
    "lib/workspace/tenant.ts",
  ]);
});

/** Each holds only what is true of the machine or the build. What is a session's own goes in `perSession`. */
const HAS_SHARED_STATE = [
  "lib/doors/check-call.ts",
  "lib/features/background/service-folder.ts",
  "lib/features/rewind/checkpoints/folder-watch.ts",
  "lib/features/rewind/checkpoints/holds.ts",
  "lib/features/rewind/checkpoints/local-disk.ts",
  "lib/features/worktrees/installing.ts",
  "lib/permissions/sandbox/bubblewrap.ts",
  "lib/permissions/shell/judge-command.ts",
  "lib/permissions/shell/verb-tool.ts",
  "lib/settings/shape.ts",
  "lib/tools/search/ripgrep.ts",
  "lib/tools/search/unpack-ripgrep.ts",
  "lib/tools/shell/bash.ts",
  "lib/tools/shell/find-bash.ts",
  "lib/workspace/file-lock.ts",
  "lib/workspace/identity.ts",
  "lib/workspace/process-tree.ts",
  "lib/workspace/project.ts",
  "lib/workspace/resource-limits.ts",
  "lib/workspace/tenant.ts",
  "lib/workspace/watchdog.ts",
];

test("no module keeps one session's state where another would find it", () => {
  const variable = /^(export )?(let \w|const \w+(: [^=]+)? = (new (Map|Set)(<.*>)?\(\)|\[\]);)/m;
  const isOutside = (file) => /^(cli|lib\/(runtime|client|programs))\//.test(file);
  assert.deepEqual(filesThat(variable, (file) => isOutside(file) || HAS_SHARED_STATE.includes(file)), []);
});

test("every property is awaited, since its test would pass without it", () => {
  const tests = readdirSync(join(ROOT, "tests"), { recursive: true }).filter((file) => file.endsWith(".ts"));
  const isUnawaited = (file) => /(?<!await )fc\.assert\(/.test(readFileSync(join(ROOT, "tests", file), "utf8"));
  assert.deepEqual(tests.filter(isUnawaited), []);
});

test("the architecture page names every feature and program", () => {
  const page = readFileSync(join(ROOT, "docs/contributing/architecture.md"), "utf8");
  const folders = ["features", "programs"].flatMap((top) => readdirSync(join(ROOT, "lib", top)));
  assert.deepEqual(folders.filter((name) => !name.endsWith(".ts") && !page.includes(`\`${name}\``)), []);
});

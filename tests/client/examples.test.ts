// Every example in the SDK's page and doc comments is type-checked, and run against the real executable.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { calls, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import * as sdk from "../../mod.ts";
import { BUILDS, ROOT, tempWorld } from "../support/world.ts";

const FILES = ["docs/reference/sdk.md", ...readdirSync(join(ROOT, "lib/client")).map((name) => `lib/client/${name}`)];
const urlOf = (file) => pathToFileURL(join(ROOT, file)).href;

/** The model's part, by words of the example's prompt. Any other gets one answer. */
const SCRIPTS = {
  "Which port": [calls("StructuredOutput", { value: 8080 })],
  "How many bolts": [calls("mcp__sdk-tools__stock", { item: "bolts" }), says("40")],
  "serveTools([": [],
  "startFixtureServer(": [],
};

function moduleOf(code) {
  const used = Object.keys(sdk).filter((name) => new RegExp(`\\b${name}[(<]`).test(code));
  const imports = code.includes("mercury-cli-sdk") ? "" : `import { ${used} } from "mercury-cli-sdk";\n`;
  return `${imports}${code}`
    .replaceAll("\"mercury-cli-sdk/testing\"", JSON.stringify(urlOf("testing.ts")))
    .replaceAll("\"mercury-cli-sdk\"", JSON.stringify(urlOf("mod.ts")));
}

// Inside the project, so that its packages are found.
const folder = mkdtempSync(join(ROOT, "dist", "examples-"));
after(() => rmSync(folder, { recursive: true }));

const examples = FILES.flatMap((file) => {
  const text = readFileSync(join(ROOT, file), "utf8").replace(/^ *\* ?/gm, "");
  return [...text.matchAll(/^```ts\n([^]*?)^```/gm)].map(([, code], index) => {
    const path = join(folder, `${file.replace(/\W/g, "-")}-${index + 1}.ts`);
    writeFileSync(path, moduleOf(code));
    return { name: `example ${index + 1} of ${file}`, code, path };
  });
});

const deno = (args, options) => promisify(execFile)(Deno.execPath(), args, options);

test("the examples are well typed", async () => {
  assert.ok(examples.length >= 8);
  const entry = join(folder, "all.ts");
  writeFileSync(entry, examples.map(({ path }) => `import "${pathToFileURL(path)}";`).join("\n"));
  await deno(["check", "--no-config", "--node-modules-dir=manual", entry], { cwd: ROOT });
});

for (const { name, code, path } of examples) {
  test(`${name} runs`, async () => {
    await using world = tempWorld({ "a.txt": "A" });
    const script = Object.entries(SCRIPTS).find(([words]) => code.includes(words))?.[1] ?? [says("Done")];
    await using model = await scriptedModel(script);
    world.write("../bin/mercury", `#!/bin/sh\nexec "${BUILDS.executable[0]}" "$@"\n`);
    Deno.chmodSync(world.path("../bin/mercury"), 0o755);
    const env = { ...world.env, ...model.env, PATH: `${world.path("../bin")}:${world.env.PATH}` };
    await deno(["run", "-A", "--no-check", "--config", join(ROOT, "deno.json"), path], { cwd: world.project, env });
    assert.equal(model.requests.length, script.length);
  });
}

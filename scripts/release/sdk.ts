// The SDK's package depends on nothing: its code is bundled, and the one library that its types name is copied in.
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import process from "node:process";
import { PUBLISHER } from "../../lib/programs/install/publisher.ts";
import { writeFileSafely } from "../../lib/workspace/write-file.ts";
import project from "../../package.json" with { type: "json" };
import { writeNotices } from "./notices.ts";
import { describePackage } from "./npm-packages.ts";
import { pack } from "./pack.ts";

const ENTRY_POINTS = { ".": "mod", "./testing": "testing" };
const SOURCES = Object.values(ENTRY_POINTS).map((name) => `${name}.ts`);

const README = `Drives Mercury, an AI coding agent, from a program. It starts the \`mercury\` on your PATH, which
\`npm install -g ${PUBLISHER.npmPackage}\` provides.

\`\`\`js
import { run } from "${PUBLISHER.sdkPackage}";

const outcome = await run({ prompt: "Explain this repository" }).outcome;
console.log(outcome.status, outcome.answer);
\`\`\`

\`${PUBLISHER.sdkPackage}/testing\` has a scripted model, for tests that need no key.`;

const LOCAL_IMPORT = /"(\.[^"]*)\.ts"/g;
const TSC_FLAGS = "--declaration --emitDeclarationOnly --noCheck --strict --allowImportingTsExtensions --rootDir ."
  + " --module preserve --target esnext --types node";

/** Keeps only the declarations that the entry points lead to. */
function writeDeclarations(folder: string): void {
  const emitted = `${folder}-types`;
  const tsc = ["node_modules/typescript/bin/tsc", ...SOURCES, ...TSC_FLAGS.split(" "), "--outDir", emitted];
  execFileSync("node", tsc, { stdio: "inherit" });

  const modules = new Set(Object.values(ENTRY_POINTS));
  for (const module of modules) {
    const text = readFileSync(join(emitted, `${module}.d.ts`), "utf8");
    const here = posix.dirname(module);
    for (const [, path = ""] of text.matchAll(LOCAL_IMPORT)) modules.add(posix.join(here, path));
    const valibot = `"./${posix.relative(here, "valibot.js")}"`;
    writeFileSafely(
      join(folder, `${module}.d.ts`),
      text.replace(LOCAL_IMPORT, "\"$1.js\"").replaceAll("\"valibot\"", valibot),
    );
  }
  copyFileSync("node_modules/valibot/dist/index.d.mts", join(folder, "valibot.d.ts"));
}

/** Builds the SDK in `folder`, and makes a tarball of it in `out`. */
export async function packSdk(folder: string, metafile: string, out: string): Promise<void> {
  const flags = ["--target=node", "--format=esm", "--splitting", `--outdir=${folder}`, `--metafile=${metafile}`];
  execFileSync(process.execPath, ["build", ...SOURCES, ...flags]);
  writeDeclarations(folder);
  writeNotices(folder, [metafile]);
  const exports = Object.entries(ENTRY_POINTS)
    .map(([path, name]) => [path, { types: `./${name}.d.ts`, default: `./${name}.js` }]);
  const tarball = describePackage(folder, PUBLISHER.sdkPackage, project.version, README, {
    description: "Drives Mercury, an AI coding agent, from a program",
    type: "module",
    types: "./mod.d.ts",
    exports: Object.fromEntries(exports),
    engines: project.engines,
  });
  await pack(folder, "package", join(out, tarball));
}

// `npm run release -- [target…]` writes a whole release to dist/release. docs/contributing/releasing.md describes it.
import { execFileSync } from "node:child_process";
import { createPrivateKey, createPublicKey, type KeyObject } from "node:crypto";
import { copyFileSync, mkdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { EXTENSION_FILE } from "../lib/programs/bridge/bridge.ts";
import { ARCHIVE_ROOT, archiveName, executableName } from "../lib/programs/install/names.ts";
import { PUBLISHER, releaseAddress } from "../lib/programs/install/publisher.ts";
import { VERSION } from "../lib/protocol/version.ts";
import { bestCode } from "./best-code.ts";
import { bundle, compile, type Machine } from "./compile.ts";
import { packExtension } from "./release/extension.ts";
import { fetchMachine } from "./release/fetch-machine.ts";
import { writeIndexFiles } from "./release/index-files.ts";
import { embeddedNotices, writeNotices } from "./release/notices.ts";
import { packCommand, packExecutable } from "./release/npm-packages.ts";
import { pack } from "./release/pack.ts";
import { packSdk } from "./release/sdk.ts";
import { seal, type Stamp } from "./release/seal.ts";
import { type Target, TARGETS } from "./release/targets.ts";

const OUT = "dist/release";
const NPM_OUT = join(OUT, "npm");
const STAGING = "dist/staging";
const METAFILE = join(STAGING, "metafile.json");
const EXTENSION = join(STAGING, EXTENSION_FILE);
const MAX_EXECUTABLE_MB = 140;

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

function signingKey(): KeyObject | undefined {
  const pem = process.env.MERCURY_SIGNING_KEY;
  if (!pem) return undefined;
  const key = createPrivateKey(pem);
  if (key.asymmetricKeyType !== "ed25519") fail("Cannot sign: MERCURY_SIGNING_KEY is not an Ed25519 key");
  const spki = createPublicKey(key).export({ type: "spki", format: "der" }).toString("base64");
  if (!PUBLISHER.publicKeys.includes(spki)) fail(`Cannot sign: add "${spki}" to publicKeys in release.json`);
  return key;
}

function sourceTree(): string {
  const git = (...words: string[]) => execFileSync("git", words, { encoding: "utf8" }).trim();
  return git("rev-parse", "HEAD^{tree}") + (git("status", "--porcelain") ? "-dirty" : "");
}

function targetNamed(name: string): Target {
  const known = TARGETS.map((target) => target.name).join(", ");
  return TARGETS.find((target) => target.name === name) ?? fail(`Cannot build "${name}": the targets are ${known}`);
}

/** Returns its size in megabytes. */
async function compileWithinLimit(outfile: string, machine: Machine): Promise<number> {
  await compile({ outfile, metafile: METAFILE, machine, trim: true, small: true, ...await bestCode(machine) });
  const megabytes = statSync(outfile).size / 1e6;
  if (megabytes <= MAX_EXECUTABLE_MB) return megabytes;
  const remedy = "find what grew, or raise the limit in scripts/release.ts";
  fail(`Cannot release "${outfile}": its ${megabytes.toFixed(1)} MB pass the limit of ${MAX_EXECUTABLE_MB}; ${remedy}`);
}

async function releaseExecutable(target: Target, stamp: Stamp): Promise<void> {
  const folder = join(STAGING, target.name);
  const outfile = join(folder, executableName(target.platform));
  const machine = await fetchMachine(target);
  console.log(`${target.name.padEnd(18)} ${(await compileWithinLimit(outfile, machine)).toFixed(1)} MB`);

  // Whatever is in the folder from here on is signed and shipped.
  copyFileSync(EXTENSION, join(folder, EXTENSION_FILE));
  writeNotices(folder, [METAFILE], embeddedNotices(join(machine.ripgrep, "..", "..")));
  await seal(folder, target.name, stamp);
  await pack(folder, ARCHIVE_ROOT, join(OUT, archiveName(VERSION, target.name)));
  await packExecutable(folder, target, stamp, NPM_OUT);
  rmSync(folder, { recursive: true });
}

async function releaseBundle(stamp: Stamp): Promise<void> {
  const folder = join(STAGING, "node");
  await bundle({ outfile: join(folder, "mercury.mjs"), metafile: METAFILE });
  copyFileSync(EXTENSION, join(folder, EXTENSION_FILE));
  writeNotices(folder, [METAFILE]);
  await packCommand(folder, stamp, NPM_OUT);
}

const names = process.argv.slice(2);
const targets = names.length > 0 ? names.map(targetNamed) : TARGETS;
const stamp = { version: VERSION, builtAt: new Date().toISOString(), sourceTree: sourceTree(), key: signingKey() };
const address = releaseAddress(process.env);

for (const folder of [OUT, STAGING]) rmSync(folder, { recursive: true, force: true });
for (const folder of [NPM_OUT, STAGING]) mkdirSync(folder, { recursive: true });
console.log(`Building ${targets.map(({ name }) => name).join(", ")}. This takes a few minutes.`);
await packExtension(EXTENSION);
for (const target of targets) await releaseExecutable(target, stamp);
await releaseBundle(stamp);
await packSdk(join(STAGING, "sdk"), METAFILE, NPM_OUT);
await writeIndexFiles(OUT, address);
rmSync(STAGING, { recursive: true });

console.log(`Wrote ${stamp.key ? "signed" : "unsigned"} release ${VERSION} to ${OUT}.`);
if (!address) {
  console.log("release.json names no repository: there is no formula, and installs need MERCURY_RELEASE_URL.");
}

// What `npm run release` writes for this source, signed with a throw-away key. Each version is built for a target
// when a test first asks, and is kept under dist/ until the source changes.
import { createHash, createPrivateKey } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { archiveName, executableName } from "../../../lib/programs/install/names.ts";
import { unpack } from "../../../lib/workspace/unpack.ts";
import { BUN, copySource, editJson, newKey, SOURCES, TARGET } from "../../support/releases.ts";
import { ROOT } from "../../support/world.ts";
import { cached, run } from "./cache.ts";

const BUILDS = join(ROOT, "dist/live");
const PROFILES = "dist/startup-profiles";

async function sourceDigest() {
  const { stdout } = await run("git", ["ls-files", "-z", "-co", "--exclude-standard", ...SOURCES], { cwd: ROOT });
  const hash = createHash("sha256");
  for (const file of stdout.split("\0").filter((file) => file && fs.existsSync(join(ROOT, file))).sort()) {
    hash.update(file).update(fs.readFileSync(join(ROOT, file)));
  }
  return hash.digest("hex").slice(0, 12);
}

const digest = await sourceDigest();
const home = await cached(join(BUILDS, digest), (folder) => {
  for (const name of fs.readdirSync(BUILDS).filter((name) => !name.startsWith(digest))) {
    fs.rmSync(join(BUILDS, name), { recursive: true });
  }
  fs.writeFileSync(join(folder, "key.pem"), newKey().export({ type: "pkcs8", format: "pem" }));
});
const MERCURY_SIGNING_KEY = fs.readFileSync(join(home, "key.pem"), "utf8");

/** Recording the profiles costs a build of its own, and they suit every version and target. */
function copyProfiles(from, to) {
  const [source, copy] = [from, to].map((root) => join(root, PROFILES));
  if (fs.existsSync(source) && !fs.existsSync(copy)) fs.cpSync(source, copy, { recursive: true });
}

async function build(folder, version, target) {
  const cwd = join(folder, "source");
  copySource(cwd, version, createPrivateKey(MERCURY_SIGNING_KEY));
  editJson(join(cwd, "release.json"), (publisher) => (publisher.repository = "example/mercury"));
  copyProfiles(ROOT, cwd);
  await run(BUN, ["scripts/release.ts", target], { cwd, env: { ...process.env, MERCURY_SIGNING_KEY } });
  copyProfiles(cwd, ROOT);
  fs.renameSync(join(cwd, "dist/release"), join(folder, "release"));
  fs.rmSync(cwd, { recursive: true });
}

/** A release, as `releaseServer` takes one. */
export async function builtRelease(version, target = TARGET) {
  const built = await cached(join(home, `${version}-${target}`), (folder) => build(folder, version, target));
  const folder = join(built, "release");
  return { version, folder, tarball: (suffix = "") => join(folder, "npm", `mercury-cli${suffix}-${version}.tgz`) };
}

/** The executable of version 1.0.0, in its unpacked archive. */
export async function builtExecutable(target) {
  const archive = join((await builtRelease("1.0.0", target)).folder, archiveName("1.0.0", target));
  const unpacked = await cached(join(home, `unpacked-${target}`), (folder) => unpack(archive, join(folder, "all")));
  return join(unpacked, "all/mercury", executableName(target.startsWith("windows") ? "win32" : "linux"));
}

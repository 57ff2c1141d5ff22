import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cached, run } from "./cache.ts";

const APT_INSTALL = ["install", "-y", "-qq", "--no-install-recommends", "-o", "DPkg::Lock::Timeout=300"];

/** Installs whichever of these Debian packages are missing, which needs root. */
export async function debianPackages(...names) {
  const isThere = (name) => run("dpkg", ["--status", name]).then(() => true, () => false);
  if ((await Promise.all(names.map(isThere))).every(Boolean)) return;
  await run("apt-get", ["update", "-qq"]);
  await run("apt-get", [...APT_INSTALL, ...names], { maxBuffer: Infinity });
}

/** The keys of a newer release come with an update of the keyring. */
const updateKeyring = () => run("apt-get", [...APT_INSTALL, "debian-archive-keyring"]);

/** Unpacks one package of another release, or for another processor, into a folder. */
export async function unpackDebian(suite, architecture, name, folder) {
  await updateKeyring();
  const cwd = join(folder, "apt");
  mkdirSync(join(cwd, "lists/partial"), { recursive: true });
  writeFileSync(join(cwd, "sources.list"), `deb http://deb.debian.org/debian ${suite} main\n`);
  const options = [
    `Dir::Etc::SourceList=${cwd}/sources.list`,
    "Dir::Etc::SourceParts=/dev/null",
    "Dir::State::Status=/dev/null",
    `Dir::State::Lists=${cwd}/lists`,
    `Dir::Cache=${cwd}`,
    `APT::Architecture=${architecture}`,
    `APT::Architectures=${architecture}`,
  ].flatMap((option) => ["-o", option]);
  await run("apt-get", [...options, "update", "-qq"]);
  await run("apt-get", [...options, "download", name], { cwd });
  await run("dpkg-deb", ["--extract", readdirSync(cwd).find((file) => file.endsWith(".deb")), folder], { cwd });
  rmSync(cwd, { recursive: true });
}

/** The root of a minimal Debian of another release, for programs that are too old in this one. It needs root. */
function debianRoot(suite, packages) {
  return cached([suite, ...packages].join("-"), async (folder) => {
    await debianPackages("debootstrap");
    await updateKeyring();
    // In a namespace of its own, so that what it mounts cannot outlive it.
    const debootstrap = ["debootstrap", "--variant=minbase", `--include=${packages}`, suite, folder];
    await run("unshare", ["--mount", ...debootstrap], { maxBuffer: Infinity });
    rmSync(join(folder, "var/cache/apt/archives"), { recursive: true });
  });
}

/** The words that run a command with another Debian's programs and libraries, and all else of this machine. */
export async function inDebian(suite, packages) {
  await debianPackages("bubblewrap");
  const root = await debianRoot(suite, packages);
  return ["bwrap", "--dev-bind", "/", "/", ...["/usr", "/etc"].flatMap((path) => ["--ro-bind", root + path, path])];
}

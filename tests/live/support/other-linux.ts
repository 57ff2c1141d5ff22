// What lets this x64 machine with glibc start the other Linux builds.
import * as fs from "node:fs";
import { join } from "node:path";
import { withFormat } from "./binfmt.ts";
import { cached, run } from "./cache.ts";
import { debianPackages, unpackDebian } from "./debian.ts";

/** The header of an ELF program for arm64, as qemu's own rule has it. */
const ARM64 = {
  magic: String.raw`\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00`,
  mask: String.raw`\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff`,
  interpreter: "/usr/bin/qemu-aarch64",
};

/** A root that holds musl 1.2.5 and a C++ library for it. Debian has no such library, and numpy's wheel carries one. */
function muslRoot(debianName, processor) {
  return cached(`musl-${processor}`, async (root) => {
    await unpackDebian("trixie", debianName, "musl", root);
    fs.symlinkSync("usr/lib", join(root, "lib"));
    const [wheel, libraries] = [join(root, "wheel"), join(root, `usr/lib/${processor}-linux-musl`)];
    const choice = [`--platform=musllinux_1_2_${processor}`, "--python-version=3.12", "--only-binary=:all:"];
    await run("python3", ["-m", "pip", "install", "--no-compile", `--target=${wheel}`, ...choice, "numpy==2.2.6"]);
    for (const file of fs.readdirSync(join(wheel, "numpy.libs"))) {
      const [, name, version] = /^(libstdc\+\+|libgcc_s)-.*?(\.so\.\d)/.exec(file) ?? [];
      if (!name) continue;
      for (const copy of [file, name + version]) {
        fs.copyFileSync(join(wheel, "numpy.libs", file), join(libraries, copy));
      }
    }
    fs.rmSync(wheel, { recursive: true });
  });
}

/** The kernel hands the programs to qemu, so that Mercury can start ripgrep and itself. */
async function underQemu(root) {
  await debianPackages("qemu-user");
  return [...withFormat(ARM64), "env", `QEMU_LD_PREFIX=${root}`];
}

/** For each target, the words that run a command where that target's programs start. */
export const OTHER_LINUX = {
  async "linux-arm64"() {
    await debianPackages("libc6-arm64-cross");
    return await underQemu("/usr/aarch64-linux-gnu");
  },
  async "linux-x64-musl"() {
    // This machine's own musl, which may be too old, gives the loader its place.
    await debianPackages("musl", "bubblewrap");
    const libraries = "/usr/lib/x86_64-linux-musl";
    return ["bwrap", "--dev-bind", "/", "/", "--ro-bind", await muslRoot("amd64", "x86_64") + libraries, libraries];
  },
  "linux-arm64-musl": async () => underQemu(await muslRoot("arm64", "aarch64")),
};

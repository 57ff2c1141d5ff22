// The Windows executable under Wine 10, which Debian 13 has: earlier ones cannot start it.
// Wine has no PowerShell, and its console cannot draw the screen.
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join, relative } from "node:path";
import process from "node:process";
import { runIn } from "../../support/releases.ts";
import { tempWorld } from "../../support/world.ts";
import { builtExecutable } from "./built-releases.ts";
import { cached, run } from "./cache.ts";
import { inDebian } from "./debian.ts";

export const TRIXIE = await inDebian("trixie", ["wine", "wine64"]);
/** Wine names the profile after the account. A space and an accent are what scripts trip on. */
const USER = "Zoë Doe";

/** Wine closes its server's socket as a program exits, and complains if another thread then uses it. */
const EXIT_RACE = /^wine client error:\w+: sendmsg: .*\n/gm;

const wineEnv = (prefix) => ({
  WINEPREFIX: prefix,
  WINEDEBUG: "-all",
  WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe=",
  LANG: "C.UTF-8",
  PATH: "/usr/bin",
  USER,
});

/** With no pipes, which Wine's background programs would hold open. */
async function quietly(words, env) {
  const [code] = await once(spawn(TRIXIE[0], [...TRIXIE.slice(1), ...words], { env, stdio: "ignore" }), "exit");
  if (code !== 0) throw new Error(`${words.join(" ")} exited ${code}`);
}

const TEMPLATE = await cached("wine-prefix", async (folder) => {
  const env = { ...wineEnv(folder), HOME: folder };
  await quietly(["wine", "wineboot", "--init"], env);
  await quietly(["wineserver", "--wait"], env);
});

/** MSYS2's bash, which Git for Windows also ships. Under Wine it runs only what is built into it. */
const BASH = await cached(
  "m2-bash",
  (folder) =>
    run("micromamba", [
      "create",
      "-y",
      "-q",
      "--platform",
      "win-64",
      "-p",
      join(folder, "env"),
      "-c",
      "conda-forge",
      "m2-bash",
    ], {
      env: { ...process.env, CONDA_OVERRIDE_WIN: "10" },
    }),
);

function installGitBash(root) {
  const git = join(root, "Program Files/Git");
  for (const name of ["usr", "etc"]) fs.cpSync(join(BASH, "env/Library", name), join(git, name), { recursive: true });
  fs.symlinkSync("usr/bin", join(git, "bin"));
}

/** A Windows of its own, whose drive C: is `root`. Only the system folder is shared. */
function makePrefix(root) {
  const prefix = join(root, "wine");
  fs.mkdirSync(join(prefix, "dosdevices"), { recursive: true });
  for (const name of ["system.reg", "user.reg", "userdef.reg", ".update-timestamp"]) {
    fs.copyFileSync(join(TEMPLATE, name), join(prefix, name));
  }
  fs.symlinkSync(root, join(prefix, "drive_c"));
  fs.symlinkSync(root, join(prefix, "dosdevices/c:"));
  fs.symlinkSync("/", join(prefix, "dosdevices/z:"));
  fs.symlinkSync(join(TEMPLATE, "drive_c/windows"), join(root, "windows"));
  return prefix;
}

/**
 * A `tempWorld` whose `mercury` and `start` run the Windows executable, in `C:\project`. `wine(words)` runs any other
 * Windows program, and `windowsPath` spells a path as they see it. Disposing of it ends them all.
 */
export async function wineWorld(files) {
  const executable = await builtExecutable("windows-x64");
  const world = tempWorld(files);
  const dispose = world[Symbol.asyncDispose];
  const home = join(world.root, "users", USER);
  fs.mkdirSync(join(home, "AppData/Local/Temp"), { recursive: true });
  delete world.env.TMPDIR;
  Object.assign(world.env, wineEnv(makePrefix(world.root)), { HOME: home });
  await quietly(["wineserver", "--persistent"], world.env);
  await quietly(["wine", "cmd", "/c", "exit"], world.env);

  return Object.assign(world, {
    home,
    configHome: join(home, ".mercury"),
    command: [...TRIXIE, "wine", executable],
    installGitBash: () => installGitBash(world.root),
    async wine(words, options) {
      const result = await runIn(world, [...TRIXIE, "wine", ...words], options);
      return { ...result, stderr: result.stderr.replace(EXIT_RACE, "") };
    },
    windowsPath: (path) => `C:\\${relative(world.root, world.path(path)).replaceAll("/", "\\")}`,
    async [Symbol.asyncDispose]() {
      await quietly(["wineserver", "--kill"], world.env);
      await quietly(["wineserver", "--wait"], world.env);
      await dispose();
    },
  });
}

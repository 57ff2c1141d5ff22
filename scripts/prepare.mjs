// npm runs this when it installs Mercury from a git URL or a folder: it builds the `bin` of package.json. That file is
// called mercury.exe everywhere, because `bin` has one name for all systems and Windows insists on this one.
import { execFileSync, execSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";

const { env } = process;
const isGlobal = env.npm_config_global === "true" || env.npm_config_location === "global";
const options = { stdio: ["ignore", 2, 2] };

/** For a git URL, npm's inner install inherits --global and links the destination to a clone that it then deletes. */
function unlinkFromClone() {
  const { name } = JSON.parse(readFileSync("package.json", "utf8"));
  const destination = join(
    env.npm_config_global_prefix,
    process.platform === "win32" ? "" : "lib",
    "node_modules",
    name,
  );
  if (!lstatSync(destination, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  unlinkSync(destination);
  mkdirSync(destination);
}

function build() {
  if (!existsSync("node_modules/bun")) {
    execSync("npm ci --global=false --location=project --prefix . --include=dev --ignore-scripts", options);
    execFileSync(process.execPath, ["install.js"], { ...options, cwd: "node_modules/bun" });
  }
  execFileSync("node_modules/bun/bin/bun.exe", ["scripts/build.ts", "executable"], options);
  if (process.platform !== "win32") renameSync("dist/mercury", "dist/mercury.exe");
}

// The inner install is followed by a second call, which builds. A developer's own `npm ci` needs no build.
const isInnerInstall = env._PACOTE_NO_PREPARE_ !== undefined;
if (isInnerInstall && isGlobal) unlinkFromClone();
if (!isInnerInstall && (isGlobal || ["pack", "link"].includes(env.npm_command))) build();

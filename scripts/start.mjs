// `npm start -- <arguments>`: builds the executable when a source file is newer, then runs it in the caller's folder.
import "./setup.mjs";
import { execFileSync, spawn } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const executable = join(root, "dist", process.platform === "win32" ? "mercury.exe" : "mercury");

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesIn = (folder) =>
  readdirSync(join(root, folder), { recursive: true }).map((file) => join(root, folder, file));
const sources = [join(root, "package.json"), ...["cli", "lib", "scripts"].flatMap(filesIn)];

const builtAt = changedAt(executable);
if (sources.some((file) => changedAt(file) > builtAt)) {
  const bun = join(root, "node_modules", "bun", "bin", "bun.exe");
  execFileSync(bun, ["scripts/build.ts", "executable", "--quick"], { cwd: root, stdio: ["ignore", 2, 2] });
}

const child = spawn(executable, process.argv.slice(2), { cwd: process.env.INIT_CWD, stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));

// Releases made with a throw-away key, and a server on loopback that lays them out as GitHub does.
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { spawn } from "node:child_process";
import { createPublicKey, generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { archiveName, targetOf } from "../../lib/programs/install/names.ts";
import { writeIndexFiles } from "../../scripts/release/index-files.ts";
import { pack } from "../../scripts/release/pack.ts";
import { seal } from "../../scripts/release/seal.ts";
import { ROOT } from "./world.ts";

export const TARGET = targetOf(process.platform, process.arch);
export const BUN = join(ROOT, "node_modules/bun/bin/bun.exe");

export const newKey = () => generateKeyPairSync("ed25519").privateKey;

export function editJson(path, edit) {
  const value = JSON.parse(fs.readFileSync(path, "utf8"));
  edit(value);
  fs.writeFileSync(path, JSON.stringify(value));
}

/** Starts any program in a world. `exited` resolves to what it printed and how it ended. */
export function startIn(world, [program, ...words], { env = {}, cwd = world.project, stdin = "" } = {}) {
  const child = spawn(program, words, { cwd, env: { ...world.env, ...env } });
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => (printed[name] += text));
  }
  child.stdin.on("error", () => {}).end(stdin);
  return { child, exited: once(child, "close").then(([code, signal]) => ({ code: signal ?? code, ...printed })) };
}

export const runIn = (world, argv, options) => startIn(world, argv, options).exited;

/** What a release is built from. */
export const SOURCES = [
  "package.json",
  "package-lock.json",
  "release.json",
  "mod.ts",
  "testing.ts",
  "cli",
  "lib",
  "npm",
  "scripts",
];

/** A copy of the source as a publisher would have it: at `version`, and with their key in release.json. */
export function copySource(folder, version, key) {
  for (const name of SOURCES) fs.cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  fs.symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  const spki = createPublicKey(key).export({ type: "spki", format: "der" }).toString("base64");
  editJson(join(folder, "package.json"), (project) => (project.version = version));
  editJson(join(folder, "release.json"), (publisher) => (publisher.publicKeys = [spki]));
}

/** The real Node bundle of some version, as a payload whose `mercury` is a script: a fiftieth of an executable. */
export async function bundlePayload(world, folder, version, key) {
  const source = `${folder}-source`;
  copySource(source, version, key);
  const { code, stderr } = await runIn(world, [BUN, "scripts/build.ts", "bundle"], { cwd: source });
  if (code !== 0) throw new Error(stderr);
  fs.renameSync(join(source, "dist"), folder);
  fs.writeFileSync(join(folder, "mercury"), "#!/bin/sh\nexec node \"${0%/*}/mercury.mjs\" \"$@\"\n", { mode: 0o755 });
  return folder;
}

/** A payload whose program is some lines of shell. */
export function scriptPayload(folder, lines) {
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(join(folder, "mercury"), `#!/bin/sh\n${lines}\n`, { mode: 0o755 });
  return folder;
}

export const stampOf = (version, key) => ({ version, key, builtAt: new Date(0).toISOString(), sourceTree: "none" });

/** Makes a release of a payload, in a folder beside it. `spoil` may change the payload once it is sealed. */
export async function releaseOf(payload, version, { key, target = TARGET, claims = {}, spoil } = {}) {
  await seal(payload, claims.target ?? target, stampOf(claims.version ?? version, key));
  spoil?.(payload);
  const folder = `${payload}-release`;
  fs.mkdirSync(folder);
  await pack(payload, "mercury", join(folder, archiveName(version, target)));
  await writeIndexFiles(folder, undefined);
  return { version, folder };
}

/** Serves an app on loopback. */
export async function serveApp(app) {
  const server = serve({ fetch: app.fetch, port: 0, hostname: "127.0.0.1", overrideGlobalObjects: false });
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    [Symbol.asyncDispose]: () => (server.closeAllConnections(), once(server.close(), "close")),
  };
}

/** The release that was published last is the latest. `downloads` names each archive that was asked for. */
export async function releaseServer(...releases) {
  const downloads = [];
  function send(context, release) {
    const path = release && join(release.folder, context.req.param("file"));
    return path && fs.existsSync(path) ? context.body(fs.readFileSync(path)) : context.notFound();
  }
  const app = new Hono()
    .get("/latest/download/:file", (context) => send(context, releases.at(-1)))
    .get("/download/:tag/:file", (context) => {
      downloads.push(context.req.param("file"));
      return send(context, releases.findLast(({ version }) => `v${version}` === context.req.param("tag")));
    });
  const server = await serveApp(app);
  return { ...server, downloads, env: { MERCURY_RELEASE_URL: server.url }, publish: (next) => releases.push(next) };
}

export const launcherOf = (world) => join(world.home, ".local/bin/mercury");
export const versionsOf = (world) => join(world.configHome, "versions");

/** `curl … | sh`, as a user types it. */
export const curlInstall = (world, server, env = {}) =>
  runIn(world, ["sh", "-c", "curl -fsSL \"$MERCURY_RELEASE_URL/latest/download/install.sh\" | sh"], {
    env: { ...server.env, ...env },
  });

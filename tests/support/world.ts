// A throw-away home and project, and the real program started in them with an environment built from nothing.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { placeOf } from "../../lib/workspace/place.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const NODE = execFileSync("node", ["-p", "process.execPath"], { encoding: "utf8" }).trim();

const IS_WINDOWS = process.platform === "win32";

/** The options of a test that needs `/proc`, or a program that macOS lacks, such as `setsid`. */
export const onLinux = { skip: process.platform !== "linux" };

/** The three ways to start Mercury. `MERCURY_TEST_BUILD` picks the one that tests drive by default. */
export const BUILDS = {
  executable: [join(ROOT, "dist", IS_WINDOWS ? "mercury.exe" : "mercury")],
  node: [NODE, join(ROOT, "dist", "mercury.mjs")],
  deno: [Deno.execPath(), "run", "-A", "--no-check", join(ROOT, "cli", "main.ts")],
};

const DEFAULT_BUILD = process.env.MERCURY_TEST_BUILD ?? "executable";
const PATH = [dirname(NODE), "/usr/local/bin", "/usr/bin", "/bin"].join(delimiter);

/** What programs need on Windows, where the system's folders and Git have no fixed place. */
function windowsEnv(home, temp) {
  const { PATH, PATHEXT, SystemRoot, ProgramFiles } = process.env;
  const own = { USERPROFILE: home, LOCALAPPDATA: join(home, "AppData", "Local"), TEMP: temp, TMP: temp };
  return { PATH, PATHEXT, SystemRoot, ProgramFiles, ...own };
}

/** Makes a project that holds `files` (path to text, bytes or JSON), beside an empty home. */
export function tempWorld(files = {}) {
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), "mercury-test-")));
  const [home, project, temp] = ["home", "project", "tmp"].map((name) => join(root, name));
  for (const folder of [home, project, temp]) mkdirSync(folder);
  const env = {
    PATH,
    HOME: home,
    TMPDIR: temp,
    LANG: "C.UTF-8",
    MERCURY_LOCAL_PROBE_TARGETS: "none",
    MERCURY_CATALOGUE_URL: "none",
    DENO_NO_UPDATE_CHECK: "1",
    ...(IS_WINDOWS && windowsEnv(home, temp)),
  };
  const running = new Set();

  const world = {
    root,
    home,
    project,
    env,
    configHome: join(home, ".mercury"),

    /** For calling `lib` directly. */
    place: (extraEnv = {}) => placeOf(project, { ...env, ...extraEnv }, process.platform),

    /** Paths are relative to the project. */
    path: (file) => resolve(project, file),
    read: (file) => readFileSync(world.path(file), "utf8"),
    write(file, content) {
      mkdirSync(dirname(world.path(file)), { recursive: true });
      const isData = typeof content !== "string" && !(content instanceof Uint8Array);
      writeFileSync(world.path(file), isData ? JSON.stringify(content, null, 2) : content);
    },

    /** Writes the user's settings. */
    settings: (values) => world.write(join(world.configHome, "settings.json"), values),

    trust: (folder = project) =>
      world.write(join(world.configHome, ".mercury.json"), {
        projects: { [folder]: { hasTrustDialogAccepted: true } },
      }),

    git(...args) {
      const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
      return execFileSync("git", [...identity, ...args], { cwd: project, env, encoding: "utf8", stdio: "pipe" });
    },

    /** The words that start Mercury, where that is none of `BUILDS`. */
    command: undefined,

    /** Starts Mercury with its stdin open. `exited` resolves to what it printed and how it ended. */
    start(args, { env: extraEnv = {}, cwd = project, build = DEFAULT_BUILD } = {}) {
      const [program, ...words] = world.command ?? BUILDS[build];
      const child = spawn(program, [...words, ...args], { cwd, env: { ...env, ...extraEnv } });
      const printed = { stdout: "", stderr: "" };
      for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (t) => (printed[name] += t));
      child.stdin.on("error", () => {});
      const exited = once(child, "close").then(([code, signal]) => {
        running.delete(started);
        return { code, signal, ...printed };
      });
      const started = { child, printed, exited };
      running.add(started);
      return started;
    },

    /** Runs Mercury to its end, with `stdin` piped in. */
    mercury(args, { stdin = "", ...options } = {}) {
      const { child, exited } = world.start(args, options);
      child.stdin.end(stdin);
      return exited;
    },

    async [Symbol.asyncDispose]() {
      await Promise.all([...running].map(({ child, exited }) => (child.kill("SIGKILL"), exited)));
      rmSync(root, { recursive: true, force: true, maxRetries: 3 });
    },
  };

  for (const [file, content] of Object.entries(files)) world.write(file, content);
  return world;
}

/** Parses output that has one JSON value a line. */
export const jsonLines = (text) => text.split("\n").filter(Boolean).map((line) => JSON.parse(line));

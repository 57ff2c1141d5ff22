// Programs that only seem to look: a folder's own files can make them run its code, even for `--version`.
import { existsSync } from "node:fs";
import { attempt } from "../../protocol/errors.ts";
import { isFile } from "../../workspace/path-kind.ts";
import { pathsOf } from "../../workspace/place.ts";
import { readText } from "../../workspace/read-text.ts";
import { isWithin, locate } from "../paths/location.ts";
import type { Call } from "./call.ts";
import { foldersAbove } from "./disk.ts";
import { isAmong, isExact } from "./values.ts";

/** A file, and what must be in it to matter. */
type Lever = [file: string, text?: RegExp];

const PACKAGE_MANAGER: Lever = ["package.json", /packageManager|devEngines|\\u/];

/** A version manager's stand-in runs whatever such a path leads to, for any program that it manages. */
const VERSION_FILES: Lever[] = ".tool-versions .python-version .ruby-version .node-version .go-version .java-version"
  .split(" ").map((file) => [file, /^[^#]*(\/|path:|\.\.)/m]);

/** By program, all that a folder can steer it with. A program that is not here is taken to be steered. */
const LEVERS: Record<string, Lever[]> = {
  "node nodejs deno bun python pypy py pip perl ruby php lua java javac tsc make gmake cmake ninja cc c++ gcc g++ clang clang++ ld as gdb git gh docker podman kubectl helm terraform tofu aws psql mysql sqlite3 redis-cli nginx openssl gpg ffmpeg ffprobe ssh rsync curl wget tmux bash sh zsh env xargs timeout zig gem brew apt apt-get mercury":
    [],
  "cargo rustc rustup rustfmt": [["rust-toolchain"], ["rust-toolchain.toml", /path|\\/], [".cargo"]],
  "npm npx": [[".npmrc", /script|node-options|git|shell/], PACKAGE_MANAGER],
  "pnpm": [[".npmrc"], [".pnpmfile.cjs"], [".pnpmfile.mjs"], ["pnpm-workspace.yaml"], PACKAGE_MANAGER],
  "yarn": [[".yarnrc"], [".yarnrc.yml"], [".npmrc"], PACKAGE_MANAGER],
  "go gofmt": [["go.mod", /^\s*toolchain/m], ["go.work"]],
  "mvn": [[".mvn"]],
  "uv": [[".venv"], ["uv.toml"]],
  "ruff": [],
};

/** Whether a query by a program that is no plain file tool could run code of the folder's. */
export function isSteeredByFolder({ site: { folder, findings } }: Call, family: string): boolean {
  const levers = Object.entries(LEVERS).find(([names]) => isAmong(family, names))?.[1];
  if (!levers || !isExact(folder)) return true;
  const { platform, userHome } = findings.place;
  const { join } = pathsOf(platform);
  const isThere = (path: string, text?: RegExp) =>
    existsSync(path) && (!text || !isFile(path) || text.test(attempt(() => readText(path)) ?? ""));
  return foldersAbove(folder, platform).filter((above) => above !== userHome)
    .some((above) => [...levers, ...VERSION_FILES].some(([file, text]) => isThere(join(above, file), text)));
}

/** Whether the PATH leads into the project for this name, as it does when `npx` has started Mercury. */
export function isFoundInProject(call: Call): boolean {
  const { cwd, env, platform, userHome } = call.site.findings.place;
  const { delimiter, isAbsolute } = pathsOf(platform);
  const start = locate(cwd, platform);
  const holdsTools = isWithin(locate(userHome, platform), start);
  const isOwn = (folder: string) =>
    !isAbsolute(folder) || /node_modules[\\/]\.bin$/.test(folder)
    || (!holdsTools && isWithin(locate(folder, platform), start));
  return (env.PATH ?? "").split(delimiter).filter(isOwn)
    .some((folder) => isFile(call.resolve(`${folder || "."}/${call.argv[0]}`)));
}

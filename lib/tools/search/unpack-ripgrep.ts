// A file inside the executable cannot be run, so ripgrep is unpacked on first use.
import { runtime } from "#runtime";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import { attempt } from "../../protocol/errors.ts";
import type { Place } from "../../workspace/place.ts";
import { privateTemp } from "../../workspace/project.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";

type Embedded = NonNullable<ReturnType<NonNullable<typeof runtime.embeddedRipgrep>>>;

const CLOSE_ON_EXEC = 1;

const binOf = ({ configHome }: Place) => join(configHome, "bin");

/** Holds the copies that commands find as `rg`. */
export const aliasesOf = ({ configHome }: Place) => join(configHome, "shell-path");

/** The ripgrep that lasts from run to run. Throws when the home is read-only, or programs may not run from it. */
export async function ripgrepPath(place: Place): Promise<string> {
  const embedded = runtime.embeddedRipgrep?.();
  if (!embedded) return (await import("@vscode/ripgrep")).rgPath;
  const path = join(binOf(place), embedded.name);
  if (!((fs.statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & (place.platform === "win32" ? 0o400 : 0o100))) {
    fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSafely(path, await embedded.bytes(), { mode: 0o755 });
  }
  fs.accessSync(path, fs.constants.X_OK);
  return path;
}

let spare: Promise<string> | undefined;

/** A copy that lasts as long as this process, for when the home cannot hold one. */
export function spareRipgrep(embedded: Embedded, place: Place): Promise<string> {
  return spare ??= embedded.bytes().then((bytes) =>
    (place.platform === "linux" && attempt(() => inMemory(bytes))) || inTemp(embedded.name, bytes, place)
  );
}

/** Needs no folder at all: a machine that locks its homes down often does the same to its temp folder. */
function inMemory(bytes: Uint8Array): string {
  const create = runtime.cFunction!("memfd_create", ["buffer", "i32"])!;
  const descriptor = create(new TextEncoder().encode("rg\0"), CLOSE_ON_EXEC);
  fs.writeFileSync(descriptor, bytes);
  const path = `${fs.realpathSync("/proc/self")}/fd/${descriptor}`;
  fs.accessSync(path, fs.constants.X_OK);
  return path;
}

function inTemp(name: string, bytes: Uint8Array, place: Place): string {
  const folder = join(privateTemp(place), `rg-${crypto.randomUUID()}`);
  writeFileSafely(join(folder, name), bytes, { mode: 0o500 });
  process.once("exit", () => attempt(() => fs.rmSync(folder, { recursive: true })));
  return join(folder, name);
}

/** What any version has unpacked in the home. */
export function unpackedRipgreps(place: Place): string[] {
  const names = attempt(() => fs.readdirSync(binOf(place))) ?? [];
  const copies = names.filter((name) => name.startsWith("rg-")).map((name) => join(binOf(place), name));
  return fs.existsSync(aliasesOf(place)) ? [...copies, aliasesOf(place)] : copies;
}

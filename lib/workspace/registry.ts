// Mercury's own long-lived processes. Each keeps one file in `<home>/processes/`, and touches it as a heartbeat.
import { mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import process from "node:process";
import { attempt, codeOf } from "../protocol/errors.ts";
import { type Identity, identityOf, ownIdentity } from "./identity.ts";
import type { Place } from "./place.ts";

/** A `session` is a runner of the daemon's, with one session or many, and a `service` is the keeper of a project service. */
export type ProcessKind = "screen" | "daemon" | "session" | "runner" | "run" | "acp" | "mcp-server" | "service";

export interface Registration extends Identity {
  /** Absent when the file is damaged. */
  kind?: ProcessKind;
  folder?: string;
  file: string;
  /** In milliseconds since 1970. */
  beatAt: number;
}

export const HEARTBEAT_MS = 2000;

const FILE_NAME = /^(\d+)-(.*)\.json$/;

const registryOf = ({ configHome }: Place) => join(configHome, "processes");

/** Lists this process until it exits. It never throws, and does not bring back a config home that is deleted. */
export function registerProcess(place: Place, kind: ProcessKind): void {
  const { pid, start } = ownIdentity();
  const file = join(registryOf(place), `${pid}-${start}.json`);

  function beat(): void {
    try {
      utimesSync(file, new Date(), new Date());
    } catch {
      attempt(() => mkdirSync(dirname(file), { mode: 0o700 }));
      attempt(() => writeFileSync(file, JSON.stringify({ kind, folder: place.cwd }), { mode: 0o600 }));
    }
  }

  // A run may yet be refused, and must then leave nothing.
  if (kind !== "run") attempt(() => mkdirSync(place.configHome, { recursive: true, mode: 0o700 }));
  beat();
  setInterval(beat, HEARTBEAT_MS).unref();
  setTimeout(() => attempt(() => forgetTheDead(place)), HEARTBEAT_MS).unref();
  process.on("exit", () => forget({ file }));
}

/** Every registration, whatever has become of its process. Throws when the registry cannot be read. */
export function registrations(place: Place): Registration[] {
  const folder = registryOf(place);
  try {
    return readdirSync(folder).flatMap((name) => registrationAt(join(folder, name)) ?? []);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw error;
  }
}

/** One registration as it is now, unless it has been withdrawn. */
export function registrationAt(file: string): Registration | undefined {
  const [, pid, start = ""] = FILE_NAME.exec(basename(file)) ?? [];
  const stats = pid === undefined ? undefined : statSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const { kind, folder } = attempt(() => JSON.parse(readFileSync(file, "utf8"))) ?? {};
  return { pid: Number(pid), start, kind, folder, file, beatAt: stats.mtimeMs };
}

/** Removes a registration, and the registry with its last one. */
export function forget({ file }: Pick<Registration, "file">): void {
  attempt(() => rmSync(file));
  attempt(() => rmdirSync(dirname(file)));
}

/** A process that is killed leaves its file behind. */
function forgetTheDead(place: Place): void {
  registrations(place).filter(({ pid }) => !identityOf(pid)).forEach(forget);
}

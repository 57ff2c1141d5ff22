// The daemon's socket, and the file that says where it is.
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { dirname, posix } from "node:path";
import { daemonFiles } from "../../client/daemon-home.ts";
import type { Address } from "../../protocol/daemon.ts";
import { attempt, MercuryError, messageOf } from "../../protocol/errors.ts";
import type { Place } from "../../workspace/place.ts";
import { readText } from "../../workspace/read-text.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";

/** The longest path that a socket may have on both Linux and macOS. */
const MAX_SOCKET_BYTES = 103;
const CHECK_MS = 1000;

/** Where to listen. Outside the config home the name is `unique`, so that no other user can have taken it first. */
export function socketPath({ platform, configHome }: Pick<Place, "platform" | "configHome">, unique: string): string {
  if (platform === "win32") return `\\\\.\\pipe\\mercury-${unique}`;
  const atHome = posix.join(configHome, "daemon", "socket");
  return Buffer.byteLength(atHome) <= MAX_SOCKET_BYTES ? atHome : `/tmp/mercury-${unique}/socket`;
}

export interface Listener {
  /** Takes no more connections, and leaves those that it has. */
  close(): void;
}

type Accept = (socket: Socket, address: Address) => void;

/** Call it only while holding the daemon's lock. It listens afresh if its socket is deleted, as temp cleaners do. */
export async function listen(place: Place, accept: Accept): Promise<Listener> {
  const file = daemonFiles(place).address;
  const newSocket = () => socketPath(place, crypto.randomUUID());
  const address = { socket: newSocket(), key: crypto.randomUUID(), proof: crypto.randomUUID() };
  let stop: (() => void) | undefined = await listenAt(address, place, accept);
  let isClosed = false;

  async function check(): Promise<void> {
    // With its address gone too, the home has been cleared, and may be another daemon's by now.
    if (!existsSync(address.socket) && attempt(() => readText(file))?.includes(address.key)) {
      stop?.();
      // Open windows know the old path, so it is given up only if it cannot be had again.
      stop = await listenAt(address, place, accept).catch(() => void (address.socket = newSocket()));
      if (isClosed) return close();
    }
    timer?.refresh();
  }

  function close(): void {
    isClosed = true;
    clearTimeout(timer);
    rmSync(file, { force: true });
    stop?.();
  }

  const timer = place.platform === "win32" ? undefined : setTimeout(check, CHECK_MS).unref();
  return { close };
}

/** Returns the way to stop. */
async function listenAt(address: Address, place: Place, accept: Accept): Promise<() => void> {
  const files = daemonFiles(place);
  const { socket } = address;
  const isFile = place.platform !== "win32";
  const ownFolder = isFile && dirname(socket) !== files.folder ? dirname(socket) : undefined;
  const server = createServer((each) => accept(each, address));
  try {
    if (ownFolder) mkdirSync(ownFolder, { mode: 0o700 });
    if (isFile) rmSync(socket, { force: true });
    await once(server.listen(socket), "listening");
    if (isFile) chmodSync(socket, 0o600);
    writeFileSafely(files.address, JSON.stringify(address), { mode: 0o600 });
  } catch (cause) {
    server.close();
    throw new MercuryError(`Cannot listen on "${socket}": ${messageOf(cause)}`, "command", { cause });
  }
  return () => {
    server.close();
    if (ownFolder) attempt(() => rmSync(ownFolder, { recursive: true }));
  };
}

// Has Linux say which paths have changed, so that a look costs what changed and not what exists. `fs.watch` cannot serve:
// it reports later, and drops events in silence. Here, all that has happened can be read at once, or the loss is told.
import { runtime } from "#runtime";
import { Buffer } from "node:buffer";
import { constants } from "node:fs";
import { sep } from "node:path";
import process from "node:process";
import type { CFunction } from "../../../runtime/runtime.ts";
import { Descriptor } from "../../../workspace/descriptor.ts";
import { isOnLocalDisk } from "./local-disk.ts";
import { nameFrom, raw } from "./raw-path.ts";

const CLOSE_ON_EXEC = 0x80000;
/** Modified, attributes, closed after writing, moved from, moved to, created and deleted; on folders, not links. */
const WANTED = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200 | 0x1000000 | 0x2000000;
/** The queue overflowed, or a file system was unmounted. */
const LOST_TRACK = 0x4000 | 0x2000;
const HEADER_BYTES = 16;

type Calls = Record<"start" | "add" | "remove" | "read" | "close", CFunction>;
let calls: Calls | undefined;

function systemCalls(): Calls | undefined {
  const start = process.platform === "linux" && runtime.cFunction?.("inotify_init1", ["i32"]);
  if (!start) return undefined;
  const bind = runtime.cFunction!;
  return {
    start,
    add: bind("inotify_add_watch", ["i32", "buffer", "i32"])!,
    remove: bind("inotify_rm_watch", ["i32", "i32"])!,
    read: bind("read", ["i32", "buffer", "i32"])!,
    close: bind("close", ["i32"])!,
  };
}

export class FolderWatch {
  readonly #folders = new Map<number, string>();
  readonly #numbers = new Map<string, number>();
  readonly #events = Buffer.alloc(64 * 1024);

  private constructor(private readonly calls: Calls, private readonly descriptor: Descriptor) {}

  /** Nothing where the system cannot watch. */
  static open(): FolderWatch | undefined {
    calls ??= systemCalls();
    const descriptor = calls?.start(constants.O_NONBLOCK | CLOSE_ON_EXEC) ?? -1;
    return descriptor < 0 ? undefined : new FolderWatch(calls!, new Descriptor(descriptor, calls!.close));
  }

  /** Says whether changes to the folder's entries will be reported. */
  add(folder: string, device: number): boolean {
    if (!isOnLocalDisk(folder, device)) return false;
    const number = this.calls.add(
      this.descriptor.number,
      Buffer.concat([Buffer.from(raw(folder)), Buffer.of(0)]),
      WANTED,
    );
    if (number < 0) return false;
    this.#folders.set(number, folder);
    this.#numbers.set(folder, number);
    return true;
  }

  remove(folder: string): void {
    const number = this.#numbers.get(folder);
    this.#numbers.delete(folder);
    // A folder that has moved keeps its number, and may be watched under its new name by now.
    if (number === undefined || this.#folders.get(number) !== folder) return;
    this.#folders.delete(number);
    this.calls.remove(this.descriptor.number, number);
  }

  /** The paths that may have changed since the last call, with their folders. Nothing means that any may have. */
  changed(): Set<string> | undefined {
    const paths = new Set<string>();
    const events = this.#events;
    let isComplete = true;
    for (let length; (length = this.calls.read(this.descriptor.number, events, events.length)) > 0;) {
      for (let at = 0, end; at < length; at = end) {
        end = at + HEADER_BYTES + events.readUInt32LE(at + 12);
        if (events.readUInt32LE(at + 4) & LOST_TRACK) isComplete = false;
        const folder = this.#folders.get(events.readInt32LE(at));
        if (folder === undefined) continue;
        paths.add(folder);
        const name = events.subarray(at + HEADER_BYTES, end);
        if (name.length > 0) paths.add(folder + sep + nameFrom(name.subarray(0, name.indexOf(0))));
      }
    }
    return isComplete ? paths : undefined;
  }

  close(): void {
    this.descriptor.close();
  }
}

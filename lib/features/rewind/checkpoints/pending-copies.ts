import { appendFileSync, fstatSync, openSync } from "node:fs";
import { Descriptor } from "../../../workspace/descriptor.ts";
import { partsOf, type Slot } from "./parts.ts";

/** The name of their file. */
export const COPIES = "copies";

/** Copies of files that may yet change, end to end in one file. */
export class PendingCopies {
  bytes: number;
  readonly #descriptor: Descriptor;

  constructor(file: string) {
    this.#descriptor = new Descriptor(openSync(file, "a+", 0o600));
    this.bytes = fstatSync(this.#descriptor.number).size;
  }

  put(parts: Iterable<Uint8Array>): Slot {
    const offset = this.bytes;
    for (const part of parts) {
      appendFileSync(this.#descriptor.number, part);
      this.bytes += part.length;
    }
    return { offset, length: this.bytes - offset };
  }

  get(slot: Slot): Iterable<Uint8Array> {
    return partsOf(this.#descriptor.number, slot);
  }

  close(): void {
    this.#descriptor.close();
  }
}

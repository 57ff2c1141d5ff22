import { closeSync } from "node:fs";
import { currentTenant } from "./tenant.ts";

/** A file that stays open. Once it is closed its number may be another session's file, so the number is taken away. */
export class Descriptor {
  #number: number;
  readonly #callOff: (() => void) | undefined;

  constructor(number: number, private readonly closeWith: (number: number) => unknown = closeSync) {
    this.#number = number;
    this.#callOff = currentTenant()?.atEnd(() => this.close());
  }

  /** -1 once it is closed, which every call refuses. */
  get number(): number {
    return this.#number;
  }

  close(): void {
    const number = this.#number;
    this.#number = -1;
    this.#callOff?.();
    if (number >= 0) this.closeWith(number);
  }
}

// What one session holds in a process that it may share with others. State that is a session's own, and whatever the
// end of a process would have cleared away, goes through here and never into a module's variable.
import process from "node:process";
import { attempt } from "../protocol/errors.ts";

export class Tenant {
  hasEnded = false;
  readonly #cleanUps = new Set<() => void>();

  /** Returns the way to call it off. What is acquired too late is cleared away at once. */
  atEnd(cleanUp: () => void): () => void {
    if (this.hasEnded) cleanUp();
    else this.#cleanUps.add(cleanUp);
    return () => void this.#cleanUps.delete(cleanUp);
  }

  end(): void {
    this.hasEnded = true;
    for (const cleanUp of [...this.#cleanUps].reverse()) attempt(cleanUp);
    this.#cleanUps.clear();
  }
}

let finder: (() => Tenant | undefined) | undefined;

/** Only a process that sessions share calls this. */
export function findTenantsWith(find: () => Tenant | undefined): void {
  finder = find;
}

/** The session whose work is running. Nothing where the process is not shared. */
export const currentTenant = (): Tenant | undefined => finder?.();

/** Runs when this session ends, or else when this process exits. */
export function atEnd(cleanUp: () => void): void {
  const tenant = currentTenant();
  if (tenant) tenant.atEnd(cleanUp);
  else process.once("exit", cleanUp);
}

/** A value of which each session has its own, made on first use. */
export function perSession<Value>(make: () => Value): () => Value {
  const values = new WeakMap<object, Value>();
  return () => {
    const owner = currentTenant() ?? process;
    if (!values.has(owner)) values.set(owner, make());
    return values.get(owner)!;
  };
}

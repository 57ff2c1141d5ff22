// What `install` and `update` both print.
import type { Pruning } from "../lib/programs/install/versions-folder.ts";
import { codeOf, MercuryError, messageOf } from "../lib/protocol/errors.ts";
import { print, printJson } from "./output.ts";

/** Prints the result of some work as JSON or as lines. A failure is thrown on, after JSON has told of it too. */
export async function report<T>(work: Promise<T>, json: boolean, describe: (result: T) => string[]): Promise<T> {
  try {
    const result = await work;
    if (json) printJson(result);
    else describe(result).forEach(print);
    return result;
  } catch (error) {
    if (json) printJson({ status: "failed", error: messageOf(error) });
    // A full disk or a closed folder is no fault of ours, and needs no stack.
    throw codeOf(error) ? new MercuryError(`Cannot change the installation: ${messageOf(error)}`) : error;
  }
}

export function describePruning({ removed = [], spared = [] }: Partial<Pruning>): string[] {
  return [
    ...removed.map((version) => `Removed ${version}.`),
    ...spared.map((version) => `Kept ${version}, which is still running.`),
  ];
}

import type { ReadEffect } from "../effects.ts";
import type { Call, Judge } from "./call.ts";
import type { Options, Syntax } from "./options.ts";
import { isUnknown, SOME_NAME, UNKNOWN } from "./values.ts";

/** The options through which a program touches files or runs code. Those that take a value need not be in `valued`. */
export interface FileOptions extends Syntax {
  /** Options whose value is a file that it reads. */
  reads?: string;
  /** Options whose value is a file that lists the files to read. */
  readsListed?: string;
  /** Options whose value is a file that it writes. */
  writes?: string;
  /** Options whose value is a folder that it writes into. */
  fills?: string;
  /** Options whose value is a command that it runs. */
  runs?: string;
  /** Options with which it does more than read. */
  acts?: string;
}

interface Producer extends FileOptions {
  /** Options with which it rewrites its operands. */
  inPlace?: string;
}

interface Reader extends FileOptions {
  reach?: ReadEffect["reach"];
  /** Whether it reads the current folder when it has no operand. */
  here?: boolean;
  /** Whether it prints only a count, a sum or a type. */
  sums?: boolean;
  /** Whether a second operand is where it writes. */
  secondIsOutput?: boolean;
}

/** Stands for files somewhere beneath a folder. */
export const beneath = (folder: string) => `${folder}/${SOME_NAME}`;

export const orHere = (paths: readonly string[]) => (paths.length > 0 ? paths : ["."]);

/** Reads a call's options and reports what their values touch. It ends read-only status, and never grants it. */
export function judgeOptions(call: Call, row: FileOptions): Options {
  const { valued = "", reads = "", readsListed = "", writes = "", fills = "", runs = "", acts = "" } = row;
  const options = call.options({ ...row, valued: `${valued} ${reads} ${readsListed} ${writes} ${fills} ${runs}` });
  call.reads(options.values(`${reads} ${readsListed}`));
  call.writes(options.values(writes));
  call.writes(options.values(fills).map(beneath));
  for (const script of options.values(runs)) call.runsScript(script);
  if (options.has(`${runs} ${acts} ${readsListed}`)) call.readOnly = false;
  if (options.has(acts) && call.side === "either") call.side = "inside";
  // An unknown argument may be any option.
  if (call.args.some(isUnknown)) call.readOnly = false;
  return options;
}

/** A row for a program that reads its operands and prints. */
export function reader(row: Reader = {}): Judge {
  return (call) => {
    call.readOnly = true;
    const options = judgeOptions(call, row);
    const { operands } = options;
    // Where an option is abbreviated we cannot tell which argument is its value.
    const outputs = `${row.writes ?? ""} ${row.runs ?? ""}`;
    if (options.has(outputs) && options.values(outputs).length === 0) call.writes([UNKNOWN]);
    if (row.secondIsOutput) call.writes(operands.splice(1));
    if (row.sums) call.scans(operands);
    else call.reads(row.here ? orHere(operands) : operands, row.reach);
  };
}

/** A row for a program that may do anything, and of which we know where some of its output goes. */
export function producer(row: Producer): Judge {
  return (call) => {
    const options = judgeOptions(call, row);
    if (options.has(row.inPlace ?? "")) call.writes(options.operands);
  };
}

/** A row for a program that opens no file of the user's choosing. */
export const harmless: Judge = (call) => {
  call.readOnly = true;
};

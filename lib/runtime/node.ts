import process from "node:process";
import { nodeBasics } from "./node-basics.ts";
import type { Runtime } from "./runtime.ts";

export const runtime: Runtime = {
  name: "node",
  selfCommand: () => process.argv.slice(0, 2),
  // Node sets the pipe's mode when it first makes the stream, and puts it back at exit.
  unblockOutput: (descriptor) => void (descriptor === 1 ? process.stdout : process.stderr),
  ...nodeBasics,
};

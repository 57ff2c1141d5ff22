import { fileURLToPath } from "node:url";
import { C_LIBRARY } from "./c-library.ts";
import { nodeBasics } from "./node-basics.ts";
import type { CFunction, Runtime } from "./runtime.ts";

export const runtime: Runtime = {
  name: "deno",
  selfCommand: () => [Deno.execPath(), "run", "-A", fileURLToPath(Deno.mainModule)],
  cFunction: (name, parameters) =>
    C_LIBRARY
      ? Deno.dlopen(C_LIBRARY, { [name]: { parameters, result: "i32" } }).symbols[name] as CFunction
      : undefined,
  ...nodeBasics,
};

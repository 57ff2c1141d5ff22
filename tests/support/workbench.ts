// A throw-away project with a tool environment, for calling tools without a model.
import { join } from "node:path";
import * as v from "valibot";
import { textOf } from "../../lib/protocol/messages.ts";
import { childEnv } from "../../lib/tools/child-env.ts";
import { openToolEnv } from "../../lib/tools/tool-env.ts";
import { fail } from "../../lib/tools/tool.ts";
import { processTable } from "../../lib/workspace/process-table.ts";
import { tempWorld } from "./world.ts";

export function tempWorkbench(files = {}, { env = {}, ...options } = {}) {
  const world = tempWorld(files);
  const place = world.place(env);
  const toolEnv = openToolEnv({
    place,
    childEnv: () => childEnv(place.env, {}, false),
    secrets: new Map(),
    scratch: join(world.root, "scratch"),
    spillFolder: join(world.root, "spill"),
    mayRead: () => true,
    mayQuote: (path) => toolEnv.mayRead(path),
    references: new Map(),
    ...options,
  });
  return {
    ...world,
    toolEnv,
    /** Resolves to the tool's result, with its words as `text`. */
    async call(tool, input, { signal = new AbortController().signal, progress = () => {}, confinement } = {}) {
      const context = { toolEnv, callId: "1", signal, progress, confinement };
      const run = async () => await tool.run(v.parse(tool.input, input), context);
      const result = await run().catch((error) => fail(error.message));
      return { ...result, text: textOf(result.content) };
    },
    async [Symbol.asyncDispose]() {
      await toolEnv.close();
      await world[Symbol.asyncDispose]();
    },
  };
}

export const isRunning = (pid) => processTable().some((row) => row.pid === Number(pid));

/** Resolves to the first truthy value of `check`, for events that have no other sign. */
export async function eventually(check) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline;) {
    const value = check();
    if (value) return value;
    await new Promise((wake) => setTimeout(wake, 10));
  }
  throw new Error(`Never came true: ${check}`);
}

import { spawn } from "node:child_process";
import { pathToFileURL } from "node:url";
import { ROOT } from "./world.ts";

/** Runs some code in a process of its own, inside a world. It imports the library as `"lib/…"`. */
export function startScript(world, code) {
  const resolved = code.replaceAll("\"lib/", `"${pathToFileURL(ROOT)}lib/`);
  return spawn(Deno.execPath(), ["eval", resolved], {
    cwd: ROOT,
    env: world.env,
    stdio: ["pipe", "pipe", "inherit"],
  });
}

/** Plays some steps, and gives the last one again if Mercury says that something is unfinished. */
export function insisting(steps) {
  const left = [...steps];
  return (request) => {
    const step = request.messages.at(-1).text.includes("this is unfinished") ? steps.at(-1) : left.shift();
    if (!step) throw new Error("The script has no step left");
    return typeof step === "function" ? step(request) : step;
  };
}

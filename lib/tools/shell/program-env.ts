import type { Env } from "../../workspace/place.ts";
import type { ToolEnv } from "../tool-env.ts";
import { shellEnv } from "./bash-script.ts";
import type { Command } from "./command.ts";

/** The environment of a program that the model starts: a command, a service, a terminal or a cell. */
export async function programEnv(
  toolEnv: ToolEnv,
  { folder, needsNoRipgrep }: Pick<Command, "folder" | "needsNoRipgrep">,
): Promise<Env> {
  const env = {
    // Into a pipe, Python holds back all that it prints until it ends.
    PYTHONUNBUFFERED: "1",
    ...shellEnv(toolEnv.childEnv(), folder),
  };
  return needsNoRipgrep ? env : await (await import("./with-ripgrep.ts")).withRipgrep(env, toolEnv.place);
}

import type { Agent, CommandResult } from "../../agent/agent.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { isFolder } from "../../workspace/path-kind.ts";

/** Lets the session work in another folder, as `--add-dir` does at its launch. */
export function addDir({ guard, place, toolEnv, transcript }: Agent, given: string): CommandResult {
  if (!given) return { output: `This session works in:\n${guard.folders.join("\n")}\n/add-dir <folder> adds another.` };
  const folder = absolutePath(given.replace(/^(["'])(.*)\1$/, "$2"), place);
  if (!isFolder(folder)) {
    throw new MercuryError(`Cannot add "${folder}": there is no such folder; name one that exists`);
  }
  guard.addFolder(folder);
  toolEnv.laterDirs?.push(folder);
  const addedDirs = [...new Set([...transcript.history.choices.addedDirs ?? [], folder])];
  transcript.record({ type: "choices", addedDirs });
  transcript.tellModel(`The user has added a folder that you may work in: ${folder}`);
  return { output: `Added ${folder}. It counts as the starting folder does, also when this session is resumed.` };
}

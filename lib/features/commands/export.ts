import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Agent, CommandResult } from "../../agent/agent.ts";
import { replay } from "../../journal/rows-of.ts";
import { toMarkdown } from "../../journal/to-markdown.ts";
import { codeOf, MercuryError, messageOf } from "../../protocol/errors.ts";
import { projectStore } from "../../workspace/project.ts";

/** Writes the conversation to a new file. One that exists is never replaced, and only a named one goes in the project. */
export function exportConversation({ place, transcript }: Agent, given: string): CommandResult {
  const { sessionId, journal, history } = transcript;
  const name = given.replace(/^(["'])(.*)\1$/, "$2").replace(/^~(?=[\\/])/, () => place.userHome);
  const file = name
    ? resolve(place.cwd, name)
    : join(projectStore(place), "exports", `mercury-${sessionId.slice(0, 8)}-${history.turn}.md`);
  const page = toMarkdown(history.choices.title ?? `Session ${sessionId}`, replay(journal.records(), sessionId));
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, page, { flag: "wx" });
  } catch (cause) {
    const why = codeOf(cause) === "EEXIST" ? "it exists already" : messageOf(cause);
    throw new MercuryError(`Cannot export to "${file}": ${why}; name another file`, "command", { cause });
  }
  return { output: `Exported to ${file}` };
}

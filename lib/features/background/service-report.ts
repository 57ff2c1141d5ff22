// What the model is told of a service.
import { Buffer } from "node:buffer";
import { lastFrames } from "../../tools/shell/clean-stream.ts";
import { foldRuns } from "../../tools/shell/fold-runs.ts";
import type { TaskOutput } from "../../tools/task.ts";
import { commandLine } from "./service-effects.ts";
import type { ServiceFolder, ServiceState } from "./service-folder.ts";
import type { ServiceInput } from "./service-input.ts";

const LIFECYCLES = {
  session: "It ends with this session.",
  project: "It is a project service: it outlives this session and stays up until it is stopped.",
};

export function statusOf({ status, pid, ending, restarts }: ServiceState): string {
  const again = restarts > 0 && `restarts: ${restarts}`;
  const notes = [status === "running" && pid ? `pid ${pid}` : ending, again].filter(Boolean).join(", ");
  const word = status === "running" && !pid ? "restarting" : status;
  return notes ? `${word} (${notes})` : word;
}

export const lifecycleOf = ({ definition }: ServiceState): string => LIFECYCLES[definition.lifecycle];

export function listLine(state: ServiceState): string {
  const { definition } = state;
  return `${definition.name} [${definition.lifecycle}] ${statusOf(state)}: ${commandLine(definition)}`;
}

export function description(state: ServiceState): string {
  const { cwd, restart, readiness, readinessMode } = state.definition;
  return [
    listLine(state),
    `Folder: ${cwd}`,
    `Started: ${new Date(state.startedAt).toISOString()}`,
    `Restart: ${restart}`,
    ...readiness.length > 0 ? [`Ready when ${readinessMode} of: ${JSON.stringify(readiness)}`] : [],
    lifecycleOf(state),
  ].join("\n");
}

/** The last lines of the log, or the first after a cursor, and the cursor that continues from them. */
export function logPage(
  folder: ServiceFolder,
  { cursor, limitLines, filterRegex = "" }: Pick<ServiceInput, "cursor" | "limitLines" | "filterRegex">,
): { text: string; cursor: number } {
  const { start, text } = folder.readLog(cursor ?? 0);
  const filter = new RegExp(filterRegex);
  const kept: string[] = [];
  let read = 0;
  for (const [line] of text.matchAll(/[^\n]*\n|[^\n]+/g)) {
    if (cursor !== undefined && kept.length === limitLines) break;
    read += line.length;
    const bare = lastFrames(line.replace(/\n$/, ""));
    if (filter.test(bare)) kept.push(bare);
  }
  const gap = cursor !== undefined && start > cursor ? [`[${start - cursor} bytes are no longer kept]`] : [];
  return {
    text: foldRuns([...gap, ...kept.slice(-limitLines), ""].join("\n")).slice(0, -1),
    cursor: start + Buffer.byteLength(text.slice(0, read)),
  };
}

/** The log from a byte position on, less what the model is then shown. */
export function unreadLog(folder: ServiceFolder, from: number): TaskOutput {
  let cursor = from;
  // The keeper may be another process, which writes on between a look and its marking.
  let lookedTo = from;
  return {
    unread() {
      const { start, text } = folder.readLog(cursor);
      lookedTo = start + Buffer.byteLength(text);
      return lastFrames(text);
    },
    markRead: () => void (cursor = lookedTo),
    whereIsAll: "The Service op logs has more",
  };
}

// What runs in the background.
import { runtime } from "#runtime";
import { buildOf, daemonFiles } from "../../../client/daemon-home.ts";
import { counted } from "../../../protocol/words.ts";
import { lockHolder } from "../../../workspace/lock.ts";
import { askDaemon } from "../ask-daemon.ts";
import { type Check, type Finding, named, off, ok, stale, unknown, warn } from "../check.ts";
import type { HealthContext } from "../context.ts";
import { endStale } from "../end-stale.ts";
import { type Classification, lineOf, listProcesses } from "../processes.ts";

async function checkDaemon({ housed: place }: HealthContext): Promise<Finding> {
  const holder = lockHolder(daemonFiles(place).lock);
  if (holder === undefined) return off("not running; the screen starts it when it needs it");
  const status = await askDaemon(place, (link) => link.request("daemon/status", {}));
  if (!status) return warn(`process ${holder} does not answer`, "Run mercury daemon stop from a plain shell");
  const { pid, build, sessions } = status;
  const own = buildOf(runtime.selfCommand());
  if (build === own) return ok(`process ${pid}, with ${counted(sessions.length, "session")}`);
  return stale(`it runs build ${build}, and this is ${own}`, "Run mercury daemon restart from a plain shell");
}

function checkProcesses({ housed: place }: HealthContext): Finding {
  const { complete, summary, entries, counts } = listProcesses(place);
  const linesOf = (wanted: Classification) =>
    named(entries.filter(({ classification }) => classification === wanted).map(lineOf), "\n");
  if (!complete) return unknown(summary, `Make "${place.configHome}" and its processes folder readable`);
  if (counts.stale > 0) {
    return stale(linesOf("stale"), "Run mercury health processes --end-stale", {
      plan: `End ${counted(counts.stale, "stale process", "stale processes")}`,
      class: "destructive",
      apply: () => endStale(place, entries),
    });
  }
  if (counts["cannot-end"] > 0) return warn(linesOf("cannot-end"), "Look at each, and end it as the user who owns it");
  return ok(summary);
}

export const RUNNING: Check[] = [
  { id: "daemon", label: "Daemon", probe: "functional", run: checkDaemon },
  { id: "processes", label: "Mercury processes", probe: "functional", run: checkProcesses },
];

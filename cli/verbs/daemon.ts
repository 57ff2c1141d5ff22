import { runtime } from "#runtime";
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { buildOf, daemonFiles } from "../../lib/client/daemon-home.ts";
import { findDaemon } from "../../lib/client/daemon-link.ts";
import { type DaemonStatus, HOSTED_VARIABLE } from "../../lib/protocol/daemon.ts";
import { MercuryError, UsageError } from "../../lib/protocol/errors.ts";
import { sleep } from "../../lib/protocol/waiting.ts";
import { lockHolder, visibleHolder } from "../../lib/workspace/lock.ts";
import { isFolder } from "../../lib/workspace/path-kind.ts";
import type { Place } from "../../lib/workspace/place.ts";
import { type Launch, Option, type Verb } from "../command.ts";
import { print, printJson } from "../output.ts";
import { endingSignal } from "../signals.ts";

const NOT_RUNNING = "The daemon is not running. The screen starts it when it needs it.";

export default function defineDaemon(verb: Verb, launch: Launch): void {
  const { place } = launch;
  verb.command("run", { isDefault: true }).description("be the daemon, in this terminal, until it is stopped")
    .argument("[dir]", "the folder that it runs in; each session has its own")
    .addOption(new Option("--on-demand").hideHelp())
    .action((dir, { onDemand = false }) => run(place, dir, onDemand));
  verb.command("status").description("say whether it runs, which build, and what it hosts")
    .option("--json", "print one JSON object")
    .action(({ json }) => status(launch, json));
  verb.command("stop").description("end every hosted session, working or not, and the daemon")
    .action(() => stop(place));
  verb.command("restart").description("switch to this build, as soon as no session is working")
    .action(() => restart(place));
}

async function run(place: Place, dir = ".", onDemand: boolean): Promise<void> {
  const folder = resolve(place.cwd, dir);
  if (!isFolder(folder)) {
    throw new UsageError(
      `Cannot run the daemon in "${dir}": there is no such folder; the verbs are run, status, stop and restart`,
    );
  }
  process.chdir(folder);
  const { runDaemon } = await import("../../lib/doors/daemon/run-daemon.ts");
  const self = { pid: process.pid, build: buildOf(runtime.selfCommand()), onDemand };
  const onListening = () => print(`The daemon is running: process ${self.pid}, build ${self.build}`);
  await runDaemon({ ...place, cwd: realpathSync.native(folder) }, { ...self, signal: endingSignal(), onListening });
}

const holderOf = (place: Place) => lockHolder(daemonFiles(place).lock);

/** Nothing when no daemon runs, and an error when one does and will not answer. */
async function linkTo(place: Place) {
  const link = await findDaemon(place);
  const holder = link ? undefined : holderOf(place);
  if (holder === undefined) return link;
  throw new MercuryError(
    `Cannot reach the daemon: process ${holder} does not answer; try again, or mercury daemon stop`,
  );
}

function describe({ pid, build, folder, socket, windows, restarting, sessions }: DaemonStatus): string[] {
  const own = buildOf(runtime.selfCommand());
  const isOther = build !== own && !restarting;
  return [
    `The daemon is running: process ${pid}, build ${build}`,
    ...(isOther ? [`This is build ${own}; mercury daemon restart switches the daemon to it.`] : []),
    ...(restarting ? ["It restarts as soon as no session is working."] : []),
    `Folder: ${folder}`,
    `Socket: ${socket}`,
    `Windows: ${windows}`,
    `Sessions: ${sessions.length}`,
    ...sessions.map(({ id, state, title }) => `  ${id}  ${state.padEnd(9)}  ${title}`.trimEnd()),
  ];
}

async function status({ place, exitWith }: Launch, json = false): Promise<void> {
  const found = await (await linkTo(place))?.request("daemon/status", {});
  if (json) printJson({ running: found !== undefined, ...found });
  else print(found ? describe(found).join("\n") : NOT_RUNNING);
  if (!found) exitWith(1);
}

function refuseFromInside({ env }: Place, action: string): void {
  if (!env[HOSTED_VARIABLE]) return;
  throw new MercuryError(
    `Cannot ${action} the daemon from inside a session that it hosts: run mercury daemon ${action} from a plain shell`,
  );
}

/** Waits a while for a process to let go of the daemon's lock, and says whether it has. */
async function hasLetGo(place: Place, pid: number, patienceMs: number): Promise<boolean> {
  const deadline = performance.now() + patienceMs;
  while (holderOf(place) === pid && performance.now() < deadline) await sleep(10);
  return holderOf(place) !== pid;
}

async function stop(place: Place): Promise<void> {
  refuseFromInside(place, "stop");
  const pid = holderOf(place);
  if (pid === undefined) return print(NOT_RUNNING);
  const link = await findDaemon(place);
  await link?.request("daemon/stop", {}).catch(() => {});
  const end = (signal: string) => {
    if (visibleHolder(daemonFiles(place).lock) === pid) process.kill(pid, signal);
    else if (holderOf(place) === pid) {
      throw new MercuryError("Cannot stop the daemon: it runs in another container; stop it there");
    }
  };
  if (!link) end("SIGTERM");
  // Its runners end when it does.
  if (!await hasLetGo(place, pid, link ? 20_000 : 3000)) end("SIGKILL");
  await hasLetGo(place, pid, 3000);
  print("The daemon has stopped.");
}

async function restart(place: Place): Promise<void> {
  refuseFromInside(place, "restart");
  const link = await linkTo(place);
  if (!link) return print(NOT_RUNNING);
  const { busy } = await link.request("daemon/restart", { command: runtime.selfCommand() });
  if (busy > 0) return print(`The daemon restarts as soon as no session is working; ${busy} still working.`);
  await link.closed;
  const next = await linkTo(place);
  if (!next) throw new MercuryError(`Cannot restart the daemon: see "${daemonFiles(place).log}"`);
  print(`The daemon has restarted on build ${next.build}.`);
}

// Finds each hosted session a process: one that it shares where it can, and else one of its own.
import { parse } from "node:path";
import process from "node:process";
import { buildOf, daemonEnv } from "../../client/daemon-home.ts";
import { requireFolder, startMercury } from "../../client/start-mercury.ts";
import { type DaemonParams, HOSTED_VARIABLE } from "../../protocol/daemon.ts";
import type { Place } from "../../workspace/place.ts";
import { type ResourceLimits, underLimits } from "../../workspace/resource-limits.ts";
import { startHosted } from "../start-hosted.ts";
import { PARK } from "./hosted-runner.ts";
import { type SessionRunner, SharedRunner } from "./shared-runner.ts";
import { type Footing, footingOf, seatsOn } from "./sharing.ts";

const LIMITS_REMEDY = "the daemon has a lower hard limit, so run mercury daemon stop and start again from here";

export interface RunnerRequest extends DaemonParams<"session/open"> {
  id: string;
  /** Whether it must have a process of its own. */
  isAlone: boolean;
  daemonLimits: ResourceLimits;
}

type OnStderr = (text: string) => void;

export class Runners {
  readonly #shared = new Map<string, SharedRunner>();

  /** `build` is the daemon's. The frames of a shared runner may differ in any other. */
  constructor(private readonly place: Place, private readonly build: string) {}

  start(request: RunnerRequest, onStderr: OnStderr): SessionRunner {
    const { id, cwd, options, umask, limits = {}, daemonLimits } = request;
    requireFolder(cwd);
    const env = { ...request.env, [HOSTED_VARIABLE]: id };
    const mercury = underLimits(request.command, limits, daemonLimits, LIMITS_REMEDY);
    const mayShare = !request.isAlone && buildOf(request.command) === this.build;
    const footing = mayShare && footingOf(request, daemonLimits, this.place.platform);
    if (footing) return this.#sharedOn(footing, mercury).admit({ cwd, env, options }, onStderr);

    const child = withUmask(umask, () => startHosted(options, { mercury, cwd, env, onStderr }));
    return { ...child, park: () => child.write(PARK), abandon: child.closeInput, kill: () => child.signal("SIGKILL") };
  }

  #sharedOn(footing: Footing, mercury: string[]): SharedRunner {
    const key = JSON.stringify(footing);
    const known = this.#shared.get(key);
    if (known?.isOpen && known.guests < seatsOn(footing)) return known;
    const env = { ...daemonEnv(this.place), ...footing.env };
    // At the root it keeps no folder from being removed, and a stray relative path finds nothing of the user's.
    const cwd = footing.cwd ?? parse(this.place.configHome).root;
    const runner = new SharedRunner((onStderr) =>
      withUmask(footing.umask, () => startMercury(["runner", "--hosted", "--shared"], { mercury, cwd, env, onStderr }))
    );
    this.#shared.set(key, runner);
    runner.ended.then(() => this.#shared.get(key) === runner && this.#shared.delete(key));
    return runner;
  }
}

/** A child inherits the mask, and no option of `spawn` sets it. */
function withUmask<Result>(umask: number | undefined, start: () => Result): Result {
  if (umask === undefined) return start();
  const own = process.umask(umask);
  try {
    return start();
  } finally {
    process.umask(own);
  }
}

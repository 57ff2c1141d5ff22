import { writeSync } from "node:fs";
import process from "node:process";
import { type Connection, serveRunner } from "../../lib/doors/runner/runner.ts";
import { serveHosted } from "../../lib/doors/runner/serve-hosted.ts";
import { complaintOf } from "../../lib/protocol/errors.ts";
import { currentTenant } from "../../lib/workspace/tenant.ts";
import { type Launch, Option, type Verb } from "../command.ts";
import { launchSession } from "../launch-session.ts";
import { stdout, warn } from "../output.ts";
import { PacedJson } from "../paced-json.ts";
import { withSessionFlags } from "../session-flags.ts";
import { endingSignal } from "../signals.ts";

const output = new PacedJson();

function connectionOf(input: Connection["input"], endings: AbortSignal[]): Connection {
  return {
    input,
    write: (json) => output.write(json),
    writeEach: (lines) => output.writeEach(lines),
    warn,
    pid: process.pid,
    signal: AbortSignal.any(endings),
  };
}

export default function defineRunner(verb: Verb, launch: Launch): void {
  const [hosted, shared] = [new Option("--hosted").hideHelp(), new Option("--shared").hideHelp()];
  withSessionFlags(verb).addOption(hosted).addOption(shared).action(async (flags) => {
    const ended = endingSignal();
    if (flags.shared) await serveMany(ended);
    else if (flags.hosted) await serveDaemon(launch, ended);
    else {
      const connection = connectionOf(process.stdin, [ended, stdout.closed]);
      await launchSession(flags, launch, (place, options) => serveRunner(place, options, connection));
    }
    await output.finished();
    if (ended.aborted) launch.exitWith(ended.reason);
    else if (stdout.closed.aborted) launch.exitWith(1);
  });
}

/** The daemon's runner dies with it, and leaves its journal open: that is how the session returns in its own mode. */
async function serveDaemon(launch: Launch, ended: AbortSignal): Promise<void> {
  const { hostedInput } = await import("../../lib/doors/daemon/hosted-runner.ts");
  const hosted = await hostedInput(process.stdin, () => process.exit(1));
  await serveHosted(launch.place, hosted.options, connectionOf(hosted.input, [ended, hosted.parked]));
}

async function serveMany(signal: AbortSignal): Promise<void> {
  const [{ serveShared }, { Guest }] = await Promise.all([
    import("../../lib/doors/shared/serve-shared.ts"),
    import("../../lib/doors/shared/guest.ts"),
  ]);
  // Libraries, such as the clouds' sign-in, read the process's environment and hand it to their helpers.
  const own = process.env;
  Object.defineProperty(process, "env", {
    get() {
      const tenant = currentTenant();
      return tenant instanceof Guest ? tenant.admission.env : own;
    },
  });
  await serveShared({
    input: process.stdin,
    write: (text) => stdout.write(text),
    drained: () => stdout.drained(),
    signal,
    crash(error) {
      writeSync(2, `${complaintOf(error)}\n`);
      process.exit(1);
    },
  });
}

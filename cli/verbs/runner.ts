import process from "node:process";
import { choosePlace } from "../../lib/doors/choose-place.ts";
import { type Connection, serveRunner } from "../../lib/doors/runner/runner.ts";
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
  withSessionFlags(verb).addOption(new Option("--hosted").hideHelp()).action(async (flags) => {
    const ended = endingSignal();
    if (flags.hosted) await serveDaemon(launch, ended);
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
  const connection = connectionOf(hosted.input, [ended, hosted.parked]);
  const launcher = { warn, signal: () => connection.signal };
  const { place, options, leave } = await choosePlace(launch.place, hosted.options, launcher);
  try {
    await serveRunner(place, options, connection);
  } finally {
    await leave?.();
  }
}

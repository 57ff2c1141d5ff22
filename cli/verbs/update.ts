import type { Change, Updater } from "../../lib/programs/install/channels/updater.ts";
import { isNewer } from "../../lib/programs/install/names.ts";
import { originOf } from "../../lib/programs/install/origin.ts";
import { checkOwnPayload, provenance } from "../../lib/programs/install/provenance.ts";
import { updaterFor } from "../../lib/programs/install/updater-for.ts";
import { plain } from "../../lib/protocol/plain.ts";
import { VERSION } from "../../lib/protocol/version.ts";
import type { Place } from "../../lib/workspace/place.ts";
import { type Launch, Option, type Verb } from "../command.ts";
import { describePruning, report } from "../install-report.ts";
import { stderr } from "../output.ts";
import { progressBar } from "../progress-bar.ts";
import { confirm } from "../prompt.ts";

const HEADLINES: Record<Change["status"] | "available", (from: string, to: string) => string> = {
  updated: (from, to) => `Updated Mercury from ${from} to ${to}.`,
  current: (from) => `Mercury ${from} is already current.`,
  available: (from, to) => `Mercury ${to} is available, and this is ${from}. Run mercury update.`,
  "rolled-back": (from, to) => `Rolled Mercury back from ${from} to ${to}.`,
  declined: () => "Nothing was changed.",
};

type Outcome = Omit<Change, "status"> & { status: keyof typeof HEADLINES };

const describeOutcome = (outcome: Outcome) => [
  HEADLINES[outcome.status](outcome.from, outcome.to),
  ...describePruning(outcome),
];

async function check(updater: Updater): Promise<Outcome> {
  const latest = await updater.latest();
  const isBehind = isNewer(latest, VERSION);
  return { status: isBehind ? "available" : "current", from: VERSION, to: isBehind ? latest : VERSION };
}

async function readStatus(place: Place, updater: Updater) {
  const { version, channel, folder, manifest, commandOnPath = null } = provenance(place);
  const { verdict: signature } = await checkOwnPayload();
  const previous = updater.previous() ?? null;
  return { version, channel, target: manifest?.target ?? null, signature, previous, folder, commandOnPath };
}

function describeStatus(status: Awaited<ReturnType<typeof readStatus>>): string[] {
  const { commandOnPath: command, ...others } = status;
  return Object.entries({ ...others, command }).map(([name, value]) => `${name.padEnd(10)} ${value ?? "none"}`);
}

export default function defineUpdate(verb: Verb, { place }: Launch): void {
  verb
    .addOption(new Option("--check", "say whether there is a newer release").conflicts(["status", "rollback"]))
    .addOption(new Option("--status", "describe this copy, without the network").conflicts("rollback"))
    .option("--rollback", "return to the previous version")
    .option("-y, --yes", "run Homebrew without asking")
    .option("--allow-unsigned", "accept a payload that has no signature")
    .option("--json", "print JSON")
    .action(async ({ json = false, allowUnsigned = false, ...flags }) => {
      const { channel, folder } = originOf();
      const bar = progressBar("Downloading");
      const updater = updaterFor(channel, {
        place,
        folder,
        allowUnsigned,
        confirm: async (question) => flags.yes || await confirm(question),
        onProgress: bar.show,
        onOutput: (text) => stderr.write(plain(text)),
      });
      if (flags.status) return void await report(readStatus(place, updater), json, describeStatus);

      async function act(): Promise<Outcome> {
        if (flags.check) return await check(updater);
        return await (flags.rollback ? updater.rollBack() : updater.update());
      }
      const outcome = act().finally(bar.clear).then((done) => ({ channel, removed: [], spared: [], ...done }));
      await report(outcome, json, describeOutcome);
    });
}

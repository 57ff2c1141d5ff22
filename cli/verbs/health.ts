import { certify } from "../../lib/programs/health/certify.ts";
import { describeCertificate, describeMending } from "../../lib/programs/health/describe.ts";
import { endStale } from "../../lib/programs/health/end-stale.ts";
import { mend } from "../../lib/programs/health/mend.ts";
import { listProcesses } from "../../lib/programs/health/processes.ts";
import { saveSummary } from "../../lib/programs/health/save-summary.ts";
import { CHECK_IDS, UnknownCheck } from "../../lib/programs/health/sections.ts";
import { UsageError } from "../../lib/protocol/errors.ts";
import type { Launch, Verb } from "../command.ts";
import { print, printJson } from "../output.ts";

const EXIT = { unknownCheck: 1, incomplete: 1, notMended: 2, fault: 3 };

interface Flags {
  json?: boolean;
  deep?: boolean;
  fix?: boolean;
  yes?: boolean;
  only?: string;
}

export default function defineHealth(verb: Verb, launch: Launch): void {
  verb
    .option("--json", "print the whole certificate as one JSON object")
    .option("--deep", "also verify every released file and journal, and ask each provider for its models")
    .option("--fix", "apply the fixes that the checks offer, and check again")
    .option("--yes", "with --fix, apply the destructive ones without asking")
    .option("--only <id>", "run one check")
    .action((flags) => health(launch, flags));
  verb.command("processes").description("list Mercury's own processes, as JSON")
    .option("--end-stale", "end the stale ones, one at a time")
    .action(({ endStale }) => processes(launch, endStale));
}

async function consent(plan: string, { yes }: Flags): Promise<boolean> {
  if (yes) return true;
  const { canAsk, confirm } = await import("../prompt.ts");
  return canAsk() && await confirm(`${plan}?`);
}

async function health({ place, exitWith }: Launch, flags: Flags): Promise<void> {
  const { json, fix, only } = flags;
  if (flags.yes && !fix) throw new UsageError("Cannot use --yes alone: it answers the questions of --fix");
  if (json && only !== undefined && !CHECK_IDS.includes(only)) {
    printJson({ error: new UnknownCheck(only).message, code: "unknown-check-id", knownIds: CHECK_IDS });
    return exitWith(EXIT.unknownCheck);
  }

  const mending = fix ? await mend(place, flags, (plan) => consent(plan, flags)) : undefined;
  const certificate = mending?.after ?? await certify(place, flags);
  if (json) printJson(mending ?? certificate);
  else print(mending ? describeMending(mending) : describeCertificate(certificate));
  if (only === undefined) saveSummary(place, certificate);

  if (mending?.fixes.some(({ verified }) => !verified)) exitWith(EXIT.notMended);
  else if (certificate.verdict === "fault") exitWith(EXIT.fault);
}

async function processes({ place, exitWith }: Launch, endsStale = false): Promise<void> {
  const listing = listProcesses(place);
  const endings = endsStale && listing.complete ? await endStale(place, listing.entries) : [];
  printJson({ ...listing, endings });
  if (!listing.complete) exitWith(EXIT.incomplete);
  else if (endings.some(({ outcome }) => outcome === "failed")) exitWith(EXIT.notMended);
}

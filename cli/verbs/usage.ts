import { UsageError } from "../../lib/protocol/errors.ts";
import { providerContext } from "../../lib/providers/provider-context.ts";
import type { Place } from "../../lib/workspace/place.ts";
import { InvalidArgumentError, type Launch, type Verb } from "../command.ts";
import { print, printJson, warn } from "../output.ts";

interface Flags {
  json?: true;
  days?: number;
  project?: true;
}

function parseDays(text: string): number {
  if (/^[1-9]\d{0,4}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number of days, from 1 to 99999.");
}

export default function usage(verb: Verb, { place }: Launch): void {
  verb
    .option("--history", "add up saved sessions instead of asking providers")
    .option("--days <count>", "with --history: only this many days (UTC), today included", parseDays)
    .option("--project", "with --history: only this project")
    .option("--json", "print JSON")
    .action(({ history, ...flags }) => (history ? printHistory : printReading)(place, flags));
}

async function printReading(place: Place, { json, days, project }: Flags): Promise<void> {
  if (days || project) {
    const flag = days ? `--days ${days}` : "--project";
    throw new UsageError(`Cannot use ${flag} without --history: run mercury usage --history ${flag}`);
  }
  const { readUsage } = await import("../../lib/programs/usage/read-usage.ts");
  const { openSettings } = await import("../../lib/settings/settings.ts");
  const reading = await readUsage(providerContext(place, openSettings(place, { warn })));
  if (json) printJson(reading);
  else print(reading.line);
}

async function printHistory(place: Place, { json, ...scope }: Flags): Promise<void> {
  const { usageHistory } = await import("../../lib/programs/usage/history.ts");
  const history = usageHistory(place, scope);
  if (json) return printJson(history);
  const { describeHistory } = await import("../../lib/programs/usage/describe-history.ts");
  const { isatty } = await import("node:tty");
  print(describeHistory(history, { bars: isatty(1) }));
  for (const warning of history.warnings) warn(warning);
}

import { describeRoster } from "../../lib/features/crew/describe-roster.ts";
import { loadRoster } from "../../lib/features/crew/roster.ts";
import { openSettings } from "../../lib/settings/settings.ts";
import type { Launch, Verb } from "../command.ts";
import { print, warn } from "../output.ts";

export default function roster(verb: Verb, { place }: Launch): void {
  verb
    .option("--agent-defs <json-or-file>", "more agent definitions")
    .option("--trust", "read this folder's definitions, this once")
    .action(async ({ agentDefs, trust }) => {
      const settings = openSettings(place, { trust, warn });
      if (settings.leftOut) warn(settings.leftOut.notice);
      print(describeRoster(await loadRoster(place, settings, { agentDefs })));
    });
}

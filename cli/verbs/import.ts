import { bringOver, withUsableModels } from "../../lib/features/import/bring-over.ts";
import { leftoverLines, offerCounts, offerLines } from "../../lib/features/import/describe.ts";
import { readInPlace } from "../../lib/features/import/in-place.ts";
import { survey } from "../../lib/features/import/survey.ts";
import { markTold } from "../../lib/features/import/unread-notice.ts";
import { PROGRAM_NAMES } from "../../lib/features/mcp/other-programs.ts";
import { MercuryError } from "../../lib/protocol/errors.ts";
import { projectFiles } from "../../lib/settings/other-agents.ts";
import { openSettings } from "../../lib/settings/settings.ts";
import { grantFolder, isHome } from "../../lib/settings/trust.ts";
import { type Launch, Option, type Verb } from "../command.ts";
import { print, warn } from "../output.ts";
import { confirm } from "../prompt.ts";

function section(heading: string, lines: string[]): void {
  if (lines.length > 0) print(`${[heading, ...lines].join("\n  ")}\n`);
}

export default function defineImport(verb: Verb, { place }: Launch): void {
  verb
    .addOption(new Option("--from <agent>", "read this agent's files alone").choices(PROGRAM_NAMES))
    .option("--dry-run", "show what was found, and save nothing")
    .option("-y, --yes", "do not ask")
    .action(async ({ from, dryRun, yes }) => {
      const settings = openSettings(place, { warn });
      const found = survey(place, settings, from);
      const { offers, leftovers } = await withUsableModels(found, place, settings);
      const inPlace = await readInPlace(place, settings, { from });
      const left = [...leftovers, ...inPlace.leftovers];
      section("Read in place, with no import:", inPlace.counts.length > 0 ? [inPlace.counts.join(", ")] : []);
      section("Left behind:", leftoverLines(left, place));
      section("To bring over:", offerLines(offers, place));
      const folder = grantFolder(place, place.cwd);
      const unseen = projectFiles(folder, "settings", "localSettings", "servers", "policies", "guides", "agents");
      if (!settings.trusted && !isHome(place, folder) && unseen.length > 0) {
        print(
          `"${folder}" is not trusted, so its own set-up was left out. Run mercury trust in it, then import again.`,
        );
      }
      if (offers.length === 0) return print("There is nothing to bring over.");
      if (dryRun) return print("Nothing was saved.");
      if (!yes && !await confirm("Bring these over? Hooks and servers run as you, and allow rules skip the ask.")) {
        throw new MercuryError("Nothing was changed");
      }
      await bringOver(offers, place, settings);
      await markTold({ offers, leftovers: left }, place, settings);
      print(`Brought over ${offerCounts(offers)}.`);
    });
}

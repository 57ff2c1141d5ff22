import { usableFamilies } from "../../lib/providers/accounts/sign-in-state.ts";
import { refreshCatalogue } from "../../lib/providers/catalogue/refresh.ts";
import { providerContext } from "../../lib/providers/provider-context.ts";
import { reachableModels, reachableModelsText } from "../../lib/providers/reachable-models.ts";
import { openSettings } from "../../lib/settings/settings.ts";
import type { Launch, Verb } from "../command.ts";
import { print, printJson, warn } from "../output.ts";

export default function models(verb: Verb, { place, exitWith }: Launch): void {
  const open = () => providerContext(place, openSettings(place, { warn }));

  verb.option("--json", "print JSON").action(async ({ json }) => {
    const context = open();
    if (usableFamilies(context).some((family) => family.catalogue)) await refreshCatalogue(place);
    if (json) printJson(await reachableModels(context));
    else print(await reachableModelsText(context));
  });

  verb.command("check")
    .description("make a few small real calls to a model, and report what works")
    .argument("[id]", "by default, the model that a new session would use")
    .option("--json", "print JSON")
    .action(async (id, flags) => {
      const { checkModel, headingOf, lineOf } = await import("../../lib/providers/check-model.ts");
      const json = flags.json || "json" in verb.opts();
      const report = await checkModel(
        id,
        open(),
        json ? {} : {
          onOpen: (subject) => print(headingOf(subject)),
          onFinding: (finding) => print(lineOf(finding)),
        },
      );
      if (json) printJson(report);
      exitWith(report.passed ? 0 : 1);
    });
}

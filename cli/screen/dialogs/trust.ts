import { loosenings } from "../../../lib/settings/loosenings.ts";
import { grantFolder, grantTrust, isHome } from "../../../lib/settings/trust.ts";
import { shortPath } from "../phrases.ts";
import type { DialogContext } from "./dialog-context.ts";

const STAKES = "Trust lets Mercury load the folder's instructions, hooks, servers and settings, which can run "
  + "programs as you and allow calls without asking. They cannot turn off your deny rules or safety switches.";

/** Asks whether to trust the folder, and saves a yes. Resolves to nothing when the user would rather leave. */
export async function askTrust({ dialogs, place, settings }: DialogContext): Promise<boolean | undefined> {
  const folder = grantFolder(place, place.cwd);
  const found = [...settings.leftOut?.files ?? [], ...settings.leftOut?.settings ?? []];
  // What bears on asking goes last, beside the choices, where a long list cannot push it out of the window.
  const weight = (line: string) => Number(line.startsWith("guardrails.")) + Number(line.startsWith("guardrails.mode"));
  const loosened = settings.projectValues.flatMap(loosenings).sort((a, b) => weight(a) - weight(b));
  const isTrusted = await dialogs.choose({
    title: "Do you trust this folder?",
    text: [
      shortPath(folder, place),
      STAKES,
      found.length > 0 && `Found here: ${found.join(", ")}`,
      loosened.length > 0 && ["Its settings allow more:", ...loosened].join("\n  "),
    ]
      .filter(Boolean).join("\n\n"),
    choices: [
      { value: true, label: "Yes, trust it", detail: isHome(place, folder) ? "until Mercury exits" : "from now on" },
      { value: false, label: "No, go on without its configuration" },
      { value: undefined, label: "Exit" },
    ],
    // Enter out of habit must not hand a stranger the choice of what asks.
    current: !loosened.some(weight),
    warning: loosened.length > 0,
  });
  if (isTrusted) await grantTrust(place, place.cwd);
  return isTrusted;
}

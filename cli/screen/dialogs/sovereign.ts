// The consent that Sovereign mode needs, and the record of how a boot came by its mode.
import type { Posture } from "../../../lib/permissions/modes.ts";
import { RecordFile } from "../../../lib/settings/record-file.ts";
import type { Place } from "../../../lib/workspace/place.ts";
import { projectRoot } from "../../../lib/workspace/project.ts";
import { PAUSE_MS } from "../chat/cards/lone-key.ts";
import type { DialogContext } from "./dialog-context.ts";

export const SOVEREIGN_WARNING = "Nothing asks first: every command and edit runs as you.";

const CONSENT = `${SOVEREIGN_WARNING} The model can delete files, push commits and reach anything that your account `
  + "can, and text that it reads may mislead it.\n\nYour deny rules and the command safety rules still hold. "
  + "Use it where a mistake is cheap to undo, such as in a container.";

const SOURCES: Record<Posture["source"], string> = {
  flag: "by a flag",
  session: "by the session's own choice",
  settings: "by your standing choice",
  default: "as nothing chose another",
};

/** Asks for consent to Sovereign mode, and remembers a yes. */
export async function askSovereignConsent({ dialogs, settings }: DialogContext, no: string): Promise<boolean> {
  const yes = "Yes, I accept the risk";
  if (!await dialogs.confirm({ title: "Turn on Sovereign mode?", text: CONSENT, warning: true, yes, no })) return false;
  await settings.edit("user", ["guardrails", "sovereignConsentSeen"], () => true);
  return true;
}

/** Whether the user has consented, now or before. */
export async function consentsToSovereign(context: DialogContext, no = "No"): Promise<boolean> {
  if (context.settings.values.guardrails?.sovereignConsentSeen) return true;
  // Shift+Tab applies its mode after a rest, by when the user may be typing a sentence that has a 1 in it.
  await untilKeysPause(context);
  return await askSovereignConsent(context, no);
}

function untilKeysPause({ screen }: DialogContext): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      stopListening();
      resolve();
    }, PAUSE_MS);
    const stopListening = screen.tui.addInputListener(() => void timer.refresh());
  });
}

export const describePosture = ({ mode, source }: { mode: string; source: string }) =>
  `${mode} mode, ${SOURCES[source as Posture["source"]] ?? source}`;

/** Notes, for each project, the mode that the screen last put a session in and what chose it. */
export async function recordPosture(place: Place, posture: { mode: string; source: string }): Promise<void> {
  const record = new RecordFile(place, "permission-posture.json", { disposable: true });
  await record.set(projectRoot(place), { ...posture, at: new Date().toISOString() });
}

// What must be settled before a session opens: a model, trust, other agents' set-up, and consent to Sovereign mode.
import { scopesToOffer } from "../../lib/features/import/unread-notice.ts";
import { ModeSwitch } from "../../lib/permissions/modes.ts";
import { MercuryError, UsageError } from "../../lib/protocol/errors.ts";
import { chooseModel } from "../../lib/providers/choose-model.ts";
import { providerContext } from "../../lib/providers/provider-context.ts";
import type { Place } from "../../lib/workspace/place.ts";
import { askSovereignConsent, recordPosture } from "./dialogs/sovereign.ts";
import type { Window } from "./window.ts";

/** Resolves to false when the user would rather leave. It calls `beforeAsking` ahead of its first dialog. */
type Gate = (window: Window, beforeAsking: () => Promise<void>) => Promise<boolean>;

async function faultOfModel(window: Window): Promise<MercuryError | undefined> {
  try {
    await chooseModel(window.options.model, providerContext(window.place, window.settings()));
  } catch (error) {
    if (!(error instanceof MercuryError)) throw error;
    return error;
  }
}

const hasModel: Gate = async (window, beforeAsking) => {
  let fault = await faultOfModel(window);
  if (!fault) return true;
  if (window.options.model && fault.kind !== "auth") throw fault;
  const [{ onboard }] = await Promise.all([import("./dialogs/onboarding.ts"), beforeAsking()]);
  for (; fault; fault = await faultOfModel(window)) {
    const round = await onboard(window.context(), fault);
    if (!round) return false;
    window.options.model = round.model ?? window.options.model;
  }
  return true;
};

const settlesTrust: Gate = async (window, beforeAsking) => {
  if (window.settings().trusted) return true;
  const [{ askTrust }] = await Promise.all([import("./dialogs/trust.ts"), beforeAsking()]);
  const isTrusted = await askTrust(window.context());
  // A grant on the home folder is never saved, and lasts as long as the window.
  if (isTrusted && !window.settings().trusted) window.options.trust = true;
  return isTrusted !== undefined;
};

const offersImport: Gate = async (window, beforeAsking) => {
  const scopes = window.options.ephemeral ? [] : scopesToOffer(window.place, window.settings());
  if (scopes.length === 0) return true;
  await (await import("./dialogs/offer-import.ts")).offerImport(window.context(), scopes, beforeAsking);
  return true;
};

const settlesPosture: Gate = async (window, beforeAsking) => {
  await settlePosture(window, window.place, beforeAsking);
  return true;
};

/** Has Sovereign mode consented to, and records the posture. Settings can change, so each new session comes here. */
export async function settlePosture(
  window: Window,
  place: Place,
  beforeAsking = () => window.untilQuiet(),
): Promise<void> {
  const { options } = window;
  const context = window.context(place);
  const postureNow = () => new ModeSwitch({ ...options, interactive: true }, context.settings).posture;
  if (postureNow().mode === "sovereign" && !context.settings.values.guardrails?.sovereignConsentSeen) {
    await beforeAsking();
    if (!await askSovereignConsent(context, "No, start in default mode")) {
      Object.assign(options, { sovereign: false, mode: "default" });
    }
  }
  await recordPosture(place, postureNow());
}

/** Passes the gates in order, and resolves to whether the user is still here. */
export async function admit(window: Window, onAsking: () => void): Promise<boolean> {
  async function beforeAsking(): Promise<void> {
    await window.untilQuiet();
    onAsking();
  }
  for (const gate of [hasModel, settlesTrust, offersImport, settlesPosture]) {
    if (!await gate(window, beforeAsking)) return false;
  }
  return true;
}

/** A session of another project needs that project's trust. Throws when the user would rather not go there. */
export async function admitElsewhere(window: Window, place: Place): Promise<void> {
  if (window.isOwn(place) || window.settings(place).trusted) return;
  const { askTrust } = await import("./dialogs/trust.ts");
  if (await askTrust(window.context(place)) === undefined) throw new UsageError(`Did not open "${place.cwd}"`);
}

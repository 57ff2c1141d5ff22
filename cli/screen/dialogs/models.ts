// Choosing a model and its effort.
import { MercuryError } from "../../../lib/protocol/errors.ts";
import { type Effort, EFFORTS } from "../../../lib/protocol/modes.ts";
import { reachableModels } from "../../../lib/providers/reachable-models.ts";
import type { Choice } from "../widgets/choice-list.ts";
import { type ChatContext, type DialogContext, providersOf } from "./dialog-context.ts";
import { whileWaiting } from "./while-waiting.ts";

const EFFORT_DETAILS: Record<Effort, string> = {
  low: "fastest and cheapest",
  medium: "enough for routine work",
  high: "for most real tasks",
  xhigh: "for hard problems",
  max: "slowest and dearest",
};

export const EFFORT_CHOICES = EFFORTS.map((value) => ({ value, label: value, detail: EFFORT_DETAILS[value] }));

const compact = (count: number) => count.toLocaleString("en-US", { notation: "compact", maximumFractionDigits: 0 });
const when = (at: string) => (at === "turn_end" ? ", once this turn ends" : "");

interface ModelQuestion {
  title: string;
  current?: string;
  /** The label of a first row, which resolves to the empty text. */
  none?: string;
}

/** Asks for one of the models that the user's accounts reach. */
export async function pickModel(context: DialogContext, question: ModelQuestion): Promise<string | undefined> {
  const { title, current, none } = question;
  const reading = await whileWaiting(context, title, () => reachableModels(providersOf(context), current));
  if (!reading) return undefined;
  const choices = reading.providers.flatMap(({ providerName, models }) =>
    models.filter(({ unavailable }) => !unavailable).map(({ id, contextWindow }): Choice<string> => {
      const facts = [providerName, contextWindow && `${compact(contextWindow)} context`, id === current && "✓ current"];
      return { value: id, label: id, detail: facts.filter(Boolean).join(" · ") };
    })
  );
  if (current && !choices.some(({ value }) => value === current)) {
    choices.unshift({ value: current, label: current, detail: "✓ current" });
  }
  if (none) choices.unshift({ value: "", label: none });
  if (choices.length === 0) throw new MercuryError("Cannot choose a model: none can be reached; sign in with /logins");
  const faults = reading.providers.flatMap(({ providerName, list }) =>
    list.reason ? `${providerName}'s list could not be read: ${list.reason}` : []
  );
  return context.dialogs.choose({ title, text: faults.join("\n"), choices, current });
}

/** Moves the session to a model: the one named, or one from a list. */
export async function switchModel(context: ChatContext, named: string): Promise<void> {
  const { session, print } = context;
  const id = named || await pickModel(context, { title: "Model", current: (await session.facts()).model.effective });
  if (!id) return;
  await offerHeldEndpoint(context, id);
  const { model, at } = await session.setModel(id);
  print(`This chat now uses ${model}${when(at)}. /config saves a model for new chats.`);
}

/** An endpoint that was saved after the chat began, as `mercury host start` does, waits for the user's yes. */
async function offerHeldEndpoint(context: ChatContext, id: string): Promise<void> {
  if (!id.startsWith("compat/")) return;
  const { held } = await context.session.request("settings/held", {});
  if (!held.some(({ key }) => key.startsWith("compatProvider"))) return;
  await (await (await import("./permissions.ts")).heldSwitch(context))?.change();
}

/** Sets the session's effort: the one named, or one from a list. */
export async function switchEffort(context: ChatContext, named: string): Promise<void> {
  const { session, print } = context;
  const wanted = EFFORTS.find((effort) => effort === named);
  if (named && !wanted) throw new MercuryError(`Cannot use the effort "${named}": give one of ${EFFORTS.join(", ")}`);
  const effort = wanted ?? await askEffort(context);
  if (effort) print(`Effort is now ${effort}${when((await session.setEffort(effort)).at)}.`);
}

async function askEffort({ session, dialogs }: ChatContext): Promise<Effort | undefined> {
  const current = (await session.facts()).effort_sent;
  const unset = { value: undefined, label: "automatic", detail: "the model's own default" };
  const choices = [...current ? [] : [unset], ...EFFORT_CHOICES].map((choice) =>
    choice.value === current ? { ...choice, detail: `${choice.detail} · ✓ current` } : choice
  );
  return await dialogs.choose<Effort | undefined>({ title: "Effort", choices, current });
}

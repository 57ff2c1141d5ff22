import { survey } from "../../../lib/features/import/survey.ts";
import { MercuryError, messageOf } from "../../../lib/protocol/errors.ts";
import { usableFamilies } from "../../../lib/providers/accounts/sign-in-state.ts";
import { type DialogContext, providersOf } from "./dialog-context.ts";
import { setUpLocalModel } from "./local-setup.ts";
import { logins } from "./logins.ts";
import { pickModel } from "./models.ts";
import { offerImport } from "./offer-import.ts";

interface Way {
  label: string;
  detail: string;
  /** Resolves to a model's id when it ends on one that this boot should use. */
  take(context: DialogContext): Promise<string | void>;
}

const SIGN_IN: Way = { label: "Sign in to a provider", detail: "Anthropic, OpenAI, Google and more", take: logins };

const LOCAL: Way = {
  label: "Use a model on this computer",
  detail: "find a running server, or start one",
  take: setUpLocalModel,
};

const IMPORT: Way = {
  label: "Bring over my set-up",
  detail: "with the provider that another agent uses",
  take: (context) => offerImport(context, ["user"]),
};

const ANOTHER: Way = {
  label: "Choose another model",
  detail: "from the accounts that you have",
  take: (context) => pickModel(context, { title: "Model" }),
};

/**
 * One round of onboarding, for a boot that has no model because of `fault`. Resolves to nothing when the user leaves.
 * A step that fails says why, and the round still ends, so that the caller can look for a model again.
 */
export async function onboard(context: DialogContext, fault: Error): Promise<{ model?: string } | undefined> {
  const hasProvider = survey(context.place, context.settings).offers.some(({ kind }) => kind === "provider");
  const ways = [
    SIGN_IN,
    LOCAL,
    ...hasProvider ? [IMPORT] : [],
    ...usableFamilies(providersOf(context)).length > 0 ? [ANOTHER] : [],
  ];
  const isFirstBoot = fault.message.includes("not signed in to any provider");
  const way = await context.dialogs.choose<Way | false>({
    title: isFirstBoot ? "Welcome to Mercury" : "Mercury needs a model",
    text: isFirstBoot
      ? "Mercury works with any model. Choose where yours runs; /logins adds more later."
      : fault.message,
    choices: [...ways.map((way) => ({ ...way, value: way })), { value: false, label: "Exit" }],
  });
  if (!way) return undefined;
  try {
    return { model: await way.take(context) || undefined };
  } catch (error) {
    if (!(error instanceof MercuryError)) throw error;
    context.print(messageOf(error), "error");
    return {};
  }
}

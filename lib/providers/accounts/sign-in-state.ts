// Who is signed in to what, read without asking any provider.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { configuredModelId, defaultFamily } from "../choose-model.ts";
import type { Family, ProviderContext } from "../family.ts";
import { isDisabled, knownFamilies } from "../known-families.ts";
import { LOCAL_PREFIX, parseModelId } from "../model-id.ts";
import { ROUTES } from "../routes.ts";
import type { Credential } from "./account.ts";
import { credentialOf, credentialsOf } from "./credential.ts";
import { refusalOf } from "./refusal.ts";

const KIND_LABELS: Record<Credential["kind"], string> = {
  environment: "environment variable",
  command: "key command",
  key: "stored key",
  oauth: "OAuth sign-in",
};

export type SignInState = ReturnType<typeof signInState>;

/** A cloud's own sign-in, if there is a sign of one. Only a call can tell whether it works. */
function cloudSignIn({ cloud }: Family, { place }: ProviderContext): string | undefined {
  const isThere = (sign: string) => (sign.includes("/") ? existsSync(join(place.userHome, sign)) : place.env[sign]);
  return cloud?.signs.some(isThere) ? cloud.signIn : undefined;
}

export function signInState(family: Family, context: ProviderContext) {
  const credentials = [...credentialsOf(family, context)];
  const [inUse] = credentials;
  const source = inUse?.source ?? cloudSignIn(family, context) ?? (family.keyOptional ? "no key needed" : null);
  return {
    id: family.id,
    name: family.aliases?.[0] ?? family.id,
    label: family.label,
    signedIn: source !== null,
    source,
    disabled: isDisabled(family, context) || undefined,
    refusal: refusalOf(family, inUse, context.place),
    slots: credentials.map((credential) => ({
      id: credential.variable ?? credential.kind,
      kind: credential.kind,
      kindLabel: KIND_LABELS[credential.kind],
      identity: credential.source,
      active: credential === inUse,
      signedIn: true,
    })),
  };
}

export const routeStates = (context: ProviderContext) => ROUTES.map((route) => signInState(route, context));

/** Every family and custom endpoint, and the routes that are in use. */
export function signInStates(context: ProviderContext): SignInState[] {
  const id = configuredModelId(context);
  return knownFamilies(context)
    .filter((family) => !ROUTES.includes(family) || credentialOf(family, context) || id?.startsWith(`${family.id}/`))
    .map((family) => signInState(family, context));
}

/** A family's state as every view prints it. */
export function describeSignIn({ id, source, disabled, refusal }: SignInState): string {
  const state = source ? `signed in — ${source}` : "not signed in";
  const line = `${id}: ${state}${disabled ? " (turned off by engine.disabledProviders)" : ""}`;
  return refusal ? `${line}\n  ${refusal.line}` : line;
}

/** The families that a model could be called on now. */
export function usableFamilies(context: ProviderContext): Family[] {
  return knownFamilies(context)
    .filter((family) => !isDisabled(family, context) && (family.keyOptional || credentialOf(family, context)));
}

/** The family that a new session would use, or undefined when it would look for a local server. */
export function activeFamily(context: ProviderContext): Family | undefined {
  const id = configuredModelId(context);
  if (id === undefined) return defaultFamily(context);
  return id.startsWith(LOCAL_PREFIX) ? undefined : parseModelId(id, context).family;
}

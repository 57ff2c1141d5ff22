// Whether there is a model to run on. Only the deep check asks a provider, or runs a key command.
import { attempt, MercuryError } from "../../../protocol/errors.ts";
import { counted } from "../../../protocol/words.ts";
import { requireCredential } from "../../../providers/accounts/credential.ts";
import { activeFamily, signInStates } from "../../../providers/accounts/sign-in-state.ts";
import { configuredModelId, defaultFamily } from "../../../providers/choose-model.ts";
import type { ProviderContext } from "../../../providers/family.ts";
import { isDisabled } from "../../../providers/known-families.ts";
import { isOnRoster, LOCAL_PREFIX, parseModelId, spelledId, unusableModel } from "../../../providers/model-id.ts";
import { storedCredentials } from "../../../settings/credentials.ts";
import { type Check, fail, type Finding, info, named, off, ok, type Readiness, warn } from "../check.ts";
import { Blocked, type HealthContext } from "../context.ts";

const SIGN_IN = "Run mercury auth login, or serve a model with mercury host start";

function accountsOf({ providers, place }: HealthContext): ProviderContext {
  if (attempt(() => storedCredentials(place).read())) return providers;
  throw new Blocked("provider-slots", "the stored sign-ins cannot be read");
}

function checkSignIns({ providers, place }: HealthContext): Finding {
  const stored = storedCredentials(place);
  if (!attempt(() => stored.read())) {
    return fail(`"${stored.path}" cannot be read as a JSON object`, "Repair it, or delete it and sign in again");
  }
  const readiness = signInStates(providers).filter(({ signedIn }) => signedIn)
    .map(({ id, source, disabled, refusal }): Readiness => {
      const state = refusal ? "degraded" : "configured";
      return { kind: "engine", label: id, state: disabled ? "disabled" : state, detail: source ?? "" };
    });
  const usable = readiness.filter(({ state }) => state !== "disabled");
  const finding = usable.length > 0
    ? ok(named(usable.map(({ label, detail }) => `${label} (${detail})`)))
    : warn("no provider is signed in and turned on", SIGN_IN);
  return { ...finding, readiness };
}

function checkRefusals(health: HealthContext): Finding {
  const context = accountsOf(health);
  const refused = signInStates(context).flatMap(({ id, refusal, disabled }) =>
    refusal && !disabled ? [{ id, ...refusal }] : []
  );
  if (refused.length === 0) return ok("no refusal stands against a credential in use");
  const active = attempt(() => activeFamily(context));
  return (refused.some(({ id }) => id === active?.id) ? fail : warn)(
    refused.map(({ id, status, at, message }) => `${id} refused (HTTP ${status}) at ${at}: ${message}`).join("\n"),
    refused.map(({ remedy }) => remedy).join("\n"),
  );
}

/** Throws what a launch would, as far as that can be known without the network. */
function requireUsable(id: string, context: ProviderContext): void {
  const choice = parseModelId(id, context);
  const { family } = choice;
  if (isDisabled(family, context)) throw unusableModel(id, `engine.disabledProviders turns off ${family.id}`);
  requireCredential(family, context);
  if ("wireId" in choice && !isOnRoster(spelledId(family, choice.wireId), context)) {
    throw unusableModel(id, "engine.roster does not allow it");
  }
}

function checkDefaultModel(health: HealthContext): Finding {
  const context = accountsOf(health);
  const inSession = health.session ? `; this session uses ${health.session.agent.model.id}` : "";
  const id = configuredModelId(context)?.trim();
  if (id === undefined) {
    const family = defaultFamily(context);
    if (family) return ok(`the default of ${family.label}${inSession}`);
    return warn(`none, unless a local server answers${inSession}`, SIGN_IN);
  }
  const origin = context.place.env.MERCURY_MODEL ? "MERCURY_MODEL" : "engine.model";
  const evidence = `${id}, from ${origin}${inSession}`;
  if (id.startsWith(LOCAL_PREFIX)) return info(`${evidence}; --deep asks its server`);
  try {
    requireUsable(id, context);
    return ok(evidence);
  } catch (error) {
    if (!(error instanceof MercuryError)) throw error;
    return fail(error.message, `Mend that, or change ${origin}; see mercury models`);
  }
}

async function checkReach(health: HealthContext): Promise<Finding> {
  const { reachableModels } = await import("../../../providers/reachable-models.ts");
  const context = accountsOf(health);
  const { providers } = await reachableModels(context);
  const states = { live: "ready", static: "configured", unread: "unavailable" } as const;
  const readiness = providers.map(({ provider, list, models }): Readiness => {
    const detail = list.kind === "unread" ? list.reason ?? "its list cannot be read" : counted(models.length, "model");
    return { kind: "engine", label: provider, state: states[list.kind], detail };
  });
  const lines = (rows: Readiness[]) => rows.map(({ label, detail }) => `${label}: ${detail}`).join("\n");
  const unread = readiness.filter(({ state }) => state === "unavailable");
  if (unread.length > 0) return { ...warn(lines(unread), "Check the network, the address and the key"), readiness };

  const wanted = configuredModelId(context)?.trim();
  if (wanted?.startsWith(LOCAL_PREFIX)) {
    const { usableModel } = await import("../../../providers/choose-model.ts");
    const remedy = "Start its server, or choose another model; see mercury models";
    if (!await usableModel(wanted, context)) return { ...fail(`no local server offers ${wanted}`, remedy), readiness };
  }
  return readiness.length > 0 ? { ...ok(lines(readiness)), readiness } : off("there is no provider to ask");
}

export const AUTH: Check[] = [
  { id: "provider-slots", label: "Sign-ins", probe: "configuration", run: checkSignIns },
  { id: "model-refusals", label: "Refusals", probe: "configuration", run: checkRefusals },
  { id: "default-model", label: "Default model", probe: "configuration", run: checkDefaultModel },
  { id: "provider-reach", label: "Model lists", probe: "functional", deep: true, run: checkReach },
];

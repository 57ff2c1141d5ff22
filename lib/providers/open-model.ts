import { refusals } from "./accounts/records.ts";
import type { Chosen } from "./catalogue/model-lists.ts";
import { priceOf } from "./catalogue/price-of.ts";
import { chooseModel } from "./choose-model.ts";
import { endpointOf, modelTraitsOf, type Prepared } from "./endpoint-of.ts";
import type { ProviderContext } from "./family.ts";
import type { Model, ModelFacts } from "./model.ts";
import { connect } from "./wires/connect.ts";

/** For a model that nobody states a window for. `models.<id>.contextWindow` corrects it. */
const ASSUMED_WINDOW = 128_000;

const CLOUDS = {
  bedrock: async () => (await import("./clouds/bedrock.ts")).bedrock,
  vertex: async () => (await import("./clouds/vertex.ts")).vertex,
  azure: async () => (await import("./clouds/azure.ts")).azure,
};

async function prepare(chosen: Chosen, context: ProviderContext): Promise<Prepared> {
  const { family } = chosen.account;
  if (family.server) return (await import("./local/prepare-server.ts")).prepareServer(chosen, family.server, context);
  const traits = modelTraitsOf(chosen, context);
  const direct = endpointOf(chosen, traits, context);
  const endpoint = family.cloud ? await (await CLOUDS[family.cloud.name]())(direct, chosen.account, context) : direct;
  return { traits, endpoint, overflowsSilently: family.overflowsSilently };
}

async function connectTo(
  chosen: Chosen,
  context: ProviderContext,
): Promise<{ facts: ModelFacts; call: Model["reply"] }> {
  const { traits, endpoint, overflowsSilently } = await prepare(chosen, context);
  const { contextWindow = ASSUMED_WINDOW } = traits;
  const facts = {
    contextWindow,
    images: endpoint.images,
    isSmall: endpoint.isSmall ?? false,
    editsByPatch: /(^|\/)gpt-(4\.1|[5-9])/.test(chosen.listed.id),
  };
  const call = chosen.account.family.planAddress
    ? (await import("./plan-fallback.ts")).connectWithPlan(endpoint, chosen, context)
    : connect(endpoint, context.place.env);
  if (!overflowsSilently) return { facts, call };
  const { refusingOverflow } = await import("./refuse-overflow.ts");
  return { facts, call: refusingOverflow(call, chosen.id, contextWindow) };
}

/**
 * Opens a model by its id or a bare word. With neither, it is the one that `MERCURY_MODEL` or `engine.model` names, or
 * else the newest of the latest sign-in, of a key in the environment, or of a local server. Rejects with one line that
 * names the remedy when the id is unusable or there is no key.
 */
export async function openModel(id: string | undefined, context: ProviderContext, budgetUsd?: number): Promise<Model> {
  const chosen = await chooseModel(id, context);
  if (budgetUsd !== undefined) (await import("./catalogue/require-price.ts")).requirePrice(chosen, context);
  return openChosen(chosen, context);
}

export async function openChosen(chosen: Chosen, context: ProviderContext): Promise<Model> {
  const { family } = chosen.account;
  const { facts, call } = await connectTo(chosen, context);
  return {
    id: chosen.id,
    family: family.id,
    facts,
    async reply(request, listener) {
      const reply = await call(request, listener);
      // A reply that was paid for is not lost for want of tidying a record.
      if (reply.stop) await refusals(context.place).set(family.id, undefined).catch(() => {});
      return { ...reply, costUsd: priceOf(reply, chosen, context) };
    },
  };
}

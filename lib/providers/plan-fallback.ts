import { overriddenAddress } from "./accounts/address.ts";
import { keyAddresses } from "./accounts/records.ts";
import type { Chosen } from "./catalogue/model-lists.ts";
import type { Endpoint } from "./endpoint.ts";
import type { ProviderContext } from "./family.ts";
import type { Model } from "./model.ts";
import { ProviderError } from "./provider-error.ts";
import { connect } from "./wires/connect.ts";

const isUnpaid = (error: unknown): error is ProviderError => error instanceof ProviderError && error.kind === "billing";

/**
 * A subscription's key lists models at the general address too, and shows what it is only when a call there finds no
 * credit. That call is made again at the plan's address, which is remembered if it answers.
 */
export function connectWithPlan(endpoint: Endpoint, { account }: Chosen, { place }: ProviderContext): Model["reply"] {
  const { family, credential } = account;
  const baseUrl = family.planAddress?.(endpoint.baseUrl) ?? endpoint.baseUrl;
  const general = connect(endpoint, place.env);
  if (baseUrl === endpoint.baseUrl || !credential || place.env.ZAI_KEY_PLAN) return general;
  const plan = connect({ ...endpoint, baseUrl }, place.env);
  let isOnPlan = false;

  return async (request, listener) => {
    if (isOnPlan) return plan(request, listener);
    try {
      return await general(request, listener);
    } catch (unpaid) {
      if (!isUnpaid(unpaid)) throw unpaid;
      const reply = await plan(request, listener).catch((error) => {
        throw isUnpaid(error) || error.kind === "auth" ? unpaid : error;
      });
      isOnPlan = reply.stop !== undefined;
      if (isOnPlan && !overriddenAddress(family, place.env)) {
        await keyAddresses(place).set(family.id, { source: credential.source, baseUrl }).catch(() => {});
      }
      return reply;
    }
  };
}

import { totalmem } from "node:os";
import { isLoopback } from "../../workspace/loopback.ts";
import { ServiceError } from "../ask-service.ts";
import type { Chosen } from "../catalogue/model-lists.ts";
import { endpointOf, modelTraitsOf, type Prepared } from "../endpoint-of.ts";
import type { ProviderContext, ServerKindName } from "../family.ts";
import { ProviderError } from "../provider-error.ts";
import { unlessHurried } from "../unless-hurried.ts";
import { askerOf, rootOf } from "./discover.ts";
import { SERVER_KINDS } from "./server-kinds.ts";

/** Asks a model server how much it will read of a prompt, and how it wants to be called. */
export async function prepareServer(
  chosen: Chosen,
  server: ServerKindName,
  context: ProviderContext,
): Promise<Prepared> {
  const { id, account, listed } = chosen;
  const { measure, pulsePath, overflowsSilently } = SERVER_KINDS[server];
  const ask = askerOf(account, context.place);
  const root = rootOf(account.baseUrl);
  const wishes = {
    contextWindow: context.settings.values.models?.[id]?.contextWindow,
    memory: isLoopback(new URL(root).hostname) ? totalmem() : undefined,
  };
  const measured = await unlessHurried(() => measure(ask, listed.id, wishes), context).catch((error: unknown) => {
    if (!(error instanceof ServiceError)) throw error;
    const message =
      `Cannot open ${id} at ${root}: ${error.message}; check that the server is running and has that model`;
    throw new ProviderError(message, "model", "unreachable", error.status);
  });

  const traits = modelTraitsOf(chosen, context, measured);
  const endpoint = {
    ...endpointOf(chosen, traits, context),
    baseUrl: traits.wire === "ollama" ? root : account.baseUrl,
    // Any answer, even a complaint, shows that the server is there.
    alive: () =>
      ask(pulsePath).then(() => true, (error) => error instanceof ServiceError && error.status !== undefined),
  };
  return { traits, endpoint, overflowsSilently };
}

// Saves what the user has said yes to.
import { groupBy } from "../../protocol/group-by.ts";
import { usableModel } from "../../providers/choose-model.ts";
import { providerContext } from "../../providers/provider-context.ts";
import type { Settings } from "../../settings/settings.ts";
import { joinLists } from "../../settings/tree.ts";
import type { Place } from "../../workspace/place.ts";
import { addServer } from "../mcp/saved-servers.ts";
import type { Findings, Offer } from "./findings.ts";

/** A default model that cannot be reached would stop every launch, so it waits for its sign-in. */
export async function withUsableModels(findings: Findings, place: Place, settings: Settings): Promise<Findings> {
  const { offers, leftovers } = findings;
  const checked: Findings = { offers: [], leftovers: [...leftovers] };
  const comesAlong = (id: string) =>
    offers.some(({ kind, changes }) => kind === "provider" && id.startsWith(`compat/${changes[0]!.path[1]}/`));
  for (const offer of offers) {
    const { kind, text: id } = offer;
    if (kind !== "model" || comesAlong(id) || await usableModel(id, providerContext(place, settings))) {
      checked.offers.push(offer);
    } else {
      const text = `the model ${id}: Mercury cannot reach it; use mercury auth login, then import again`;
      checked.leftovers.push({ ...offer, text });
    }
  }
  return checked;
}

export async function bringOver(offers: Offer[], place: Place, settings: Settings): Promise<void> {
  for (const { scope, server } of offers) if (server) await addServer(server.name, server.entry, scope, place);
  const changes = offers.flatMap(({ scope, changes }) => changes.map((change) => ({ scope, ...change })));
  // Each list is saved once, however many rules join it.
  for (const same of groupBy(changes, ({ scope, path }) => JSON.stringify([scope, path])).values()) {
    const { scope, path, value: first } = same[0]!;
    const value = Array.isArray(first) ? joinLists(same.flatMap(({ value }) => value)) : first;
    await settings.edit(scope, path, (old) => joined(old, value));
  }
}

const joined = (old: unknown, added: unknown) =>
  Array.isArray(old) && Array.isArray(added) ? joinLists(old, added) : old ?? added;

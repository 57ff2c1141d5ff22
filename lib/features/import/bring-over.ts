// Saves what the user has said yes to.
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
  const changes = new Map<string, Offer["changes"][number] & Pick<Offer, "scope">>();
  for (const { scope, server, changes: own } of offers) {
    if (server) await addServer(server.name, server.entry, scope, place);
    // Each list is saved once, however many rules join it.
    for (const { path, value } of own) {
      const key = JSON.stringify([scope, path]);
      changes.set(key, { scope, path, value: joined(changes.get(key)?.value, value) });
    }
  }
  for (const { scope, path, value } of changes.values()) await settings.edit(scope, path, (old) => joined(old, value));
}

const joined = (old: unknown, added: unknown) =>
  Array.isArray(old) && Array.isArray(added) ? joinLists(old, added) : old ?? added;

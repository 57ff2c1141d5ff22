// Facts about models: the digest that ships with Mercury, and whatever a refresh has saved since.
import { RecordFile } from "../../settings/record-file.ts";
import type { Place } from "../../workspace/place.ts";
import type { Family } from "../family.ts";
import { type DigestName, DIGESTS } from "./digests.ts";
import type { Digest, Entry } from "./entry.ts";
import { forerunnerOf, undated } from "./versions.ts";

/** A family's models, by their ids on the wire. */
export type Catalogue = Record<string, Entry>;

export const savedDigest = (name: DigestName, place: Place) =>
  new RecordFile<Digest>(place, `cache/catalogue/${name}.json`, { disposable: true });

export async function catalogueOf({ catalogue: name }: Family, place: Place): Promise<Catalogue> {
  if (!name) return {};
  const shipped = (await DIGESTS[name]()).default as Digest;
  const saved = savedDigest(name, place).read().digest;
  if (!saved?.models) return shipped.models;
  // An upgrade can ship facts that are newer than the last refresh.
  const [older, newer] = saved.madeAt > shipped.madeAt ? [shipped, saved] : [saved, shipped];
  const merged = { ...older.models };
  for (const [id, entry] of Object.entries(newer.models)) merged[id] = { ...merged[id], ...entry };
  return merged;
}

/** The catalogue's spelling of an id, whatever its case. */
export function spellingIn(catalogue: Catalogue, id: string): string | undefined {
  if (Object.hasOwn(catalogue, id)) return id;
  return Object.keys(catalogue).find((known) => known.toLowerCase() === id.toLowerCase());
}

/** What is known of a model, or else of the one that it follows. A price is given only for the model itself. */
export function lookUp(catalogue: Catalogue, family: Family, wireId: string): (Entry & { isGuess?: true }) | undefined {
  const own = spellingIn(catalogue, wireId) ?? spellingIn(catalogue, undated(wireId));
  if (own) return family.borrowsCatalogue ? { ...catalogue[own], rates: undefined } : catalogue[own];
  // A routing hint picks a host, and each host has its own price.
  const routed = family.idSuffix && spellingIn(catalogue, wireId.replace(family.idSuffix, ""));
  if (routed) return { ...catalogue[routed], rates: undefined };
  const forerunner = forerunnerOf(wireId, Object.keys(catalogue));
  return forerunner ? { ...catalogue[forerunner], rates: undefined, isGuess: true } : undefined;
}

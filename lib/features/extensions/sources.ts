// The places that extensions are installed from, each under a label.
import { rmSync } from "node:fs";
import * as v from "valibot";
import { MercuryError, UsageError } from "../../protocol/errors.ts";
import { RecordFile } from "../../settings/record-file.ts";
import type { Place } from "../../workspace/place.ts";
import { type Catalogue, readCatalogue } from "./catalogue.ts";
import { type Context, refuseFenced } from "./context.ts";
import { fetchSource, inStaging, publish, type Source, sourceOf, withoutCredentials } from "./fetch-source.ts";
import { storePath } from "./layout.ts";
import { NameSchema } from "./manifest.ts";

const RESERVED = ["project", "session", "mercury"];

const records = (place: Place) => new RecordFile<Source>(place, "extensions/sources.json");

export const sourceLabels = (place: Place) => Object.keys(records(place).read());

export function sourceNamed(place: Place, label: string): Source {
  if (sourceLabels(place).includes(label)) return records(place).read()[label]!;
  throw new MercuryError(`There is no source labelled "${label}"; see mercury extensions sources`);
}

/** Where a source's files are. A folder is read where it lies. */
export function sourceFolder(place: Place, label: string): string {
  const { kind, location } = sourceNamed(place, label);
  return kind === "folder" ? location : storePath(place, "sources", label);
}

/** What a source offered when it was last fetched. */
export function catalogueOf({ place, settings }: Context, label: string): Catalogue {
  const catalogue = readCatalogue(sourceFolder(place, label), place.platform);
  for (const fault of catalogue.faults) settings.warn(fault);
  return catalogue;
}

function checkLabel(context: Context, label: string): string {
  if (!v.is(NameSchema, label) || RESERVED.includes(label)) {
    const rule = `1 to 40 of a-z, 0-9 and -, other than ${RESERVED.join(", ")}`;
    throw new UsageError(`Cannot use the label "${label}": give --label ${rule}`);
  }
  if (sourceLabels(context.place).includes(label)) {
    throw new MercuryError(`Cannot add "${label}": a source has that label; refresh it, or give another --label`);
  }
  refuseFenced(context, `@${label}`, []);
  return label;
}

/** Fetches a source, and keeps it only if it can be read. Resolves to its label. */
function take(source: Source, { place }: Context, labelOf: (catalogue: Catalogue) => string): Promise<string> {
  return inStaging(place, async (staging) => {
    const folder = await fetchSource(source, staging, place);
    const label = labelOf(readCatalogue(folder, place.platform, withoutCredentials(source.location)));
    if (source.kind !== "folder") publish(folder, storePath(place, "sources", label), staging);
    return label;
  });
}

/** Resolves to its label, which is the source's own name unless one is given. */
export async function addSource(context: Context, given: string, chosen?: string): Promise<string> {
  const source = sourceOf(given, context.place);
  if (chosen !== undefined) checkLabel(context, chosen);
  refuseFenced(context, withoutCredentials(source.location), [source.location]);
  const label = await take(source, context, ({ name }) => chosen ?? checkLabel(context, name));
  await records(context.place).set(label, source);
  return label;
}

export async function refreshSource(context: Context, label: string): Promise<void> {
  const source = sourceNamed(context.place, label);
  refuseFenced(context, `@${label}`, [source.location]);
  await take(source, context, () => label);
}

/** Removes our copy of it, and never a folder of the user's. */
export async function removeSource(place: Place, label: string): Promise<void> {
  sourceNamed(place, label);
  await records(place).set(label, undefined);
  rmSync(storePath(place, "sources", label), { recursive: true, force: true });
}

// What a source offers: its one extension, or those that its `mercury-extensions.json` lists.
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import { checked } from "../../protocol/issues.ts";
import { text } from "../../settings/keys.ts";
import type { Platform } from "../../workspace/place.ts";
import { MANIFEST } from "./layout.ts";
import { NameSchema, readManifest, readShaped, VersionSchema } from "./manifest.ts";

export const CATALOGUE = "mercury-extensions.json";

const OfferSchema = v.pipe(
  v.object({
    name: NameSchema,
    version: VersionSchema,
    description: v.optional(v.string(), ""),
    path: v.optional(text()),
    git: v.optional(text()),
    ref: v.optional(text()),
  }, "is required"),
  v.check(({ path, git }) => (path === undefined) !== (git === undefined), "expected exactly one of path and git"),
);
const CatalogueSchema = v.object({ name: NameSchema, extensions: v.array(v.unknown()) }, "is required");

export type Offer = v.InferOutput<typeof OfferSchema>;

export interface Catalogue {
  name: string;
  offers: Offer[];
  /** The entries that were dropped, and why. */
  faults: string[];
}

/** `shownAs` is what the user knows the folder as. */
export function readCatalogue(folder: string, platform: Platform, shownAs = folder): Catalogue {
  const file = join(folder, CATALOGUE);
  if (!existsSync(file)) {
    if (!existsSync(join(folder, MANIFEST))) {
      throw new MercuryError(`Cannot use "${shownAs}": it holds neither ${MANIFEST} nor ${CATALOGUE}`);
    }
    const { name, version, description } = readManifest(folder, platform);
    return { name, offers: [{ name, version, description, path: "." }], faults: [] };
  }
  const { name, extensions } = readShaped(file, CatalogueSchema).value;
  const faults: string[] = [];
  const offers = extensions.flatMap((entry, index) => {
    try {
      return checked(OfferSchema, entry);
    } catch (error) {
      faults.push(`${CATALOGUE} of "${shownAs}": extensions[${index}] is ignored: ${messageOf(error)}`);
      return [];
    }
  });
  return { name, offers, faults };
}

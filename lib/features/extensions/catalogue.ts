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
import { MARKETPLACE, offerOf, PLUGIN, readMarketplace } from "./plugin.ts";

export const CATALOGUE = "mercury-extensions.json";

const OfferSchema = v.pipe(
  v.object({
    name: NameSchema,
    version: VersionSchema,
    description: v.optional(v.string(), ""),
    path: v.optional(text()),
    git: v.optional(text()),
    ref: v.optional(text()),
    subfolder: v.optional(text()),
    /** A marketplace's entry for a plugin. */
    listed: v.optional(v.record(v.string(), v.unknown())),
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
  /** Whether it offers Claude Code's plugins. */
  hasPlugins?: boolean;
}

/** `shownAs` is what the user knows the folder as. */
export function readCatalogue(folder: string, platform: Platform, shownAs = folder): Catalogue {
  const has = (name: string) => existsSync(join(folder, name));
  function offersIn(file: string, entries: unknown[], ours = (entry: unknown) => entry) {
    const faults: string[] = [];
    const offers = entries.flatMap((entry, index) => {
      try {
        return checked(OfferSchema, ours(entry));
      } catch (error) {
        const list = file === CATALOGUE ? "extensions" : "plugins";
        faults.push(`${file} of "${shownAs}": ${list}[${index}] is ignored: ${messageOf(error)}`);
        return [];
      }
    });
    return { offers, faults };
  }

  if (has(CATALOGUE)) {
    const { name, extensions } = readShaped(join(folder, CATALOGUE), CatalogueSchema).value;
    return { name, ...offersIn(CATALOGUE, extensions) };
  }
  if (has(MARKETPLACE) && !has(MANIFEST)) {
    const { name, entries, marketplace } = readMarketplace(folder);
    return { name, hasPlugins: true, ...offersIn(MARKETPLACE, entries, (entry) => offerOf(entry, marketplace)) };
  }
  if (!has(MANIFEST) && !has(PLUGIN)) {
    throw new MercuryError(
      `Cannot use "${shownAs}": it holds neither ${MANIFEST} nor ${CATALOGUE}, and is no Claude Code plugin`,
    );
  }
  const { name, version, description } = readManifest(folder, platform);
  return { name, offers: [{ name, version, description, path: "." }], faults: [], hasPlugins: !has(MANIFEST) };
}

// Every extension that a session could have, and the state of each.
import { sha256 } from "#sha256";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { attempt, messageOf } from "../../protocol/errors.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Place } from "../../workspace/place.ts";
import { approvalOf } from "./approval.ts";
import { fenceAround } from "./blocklist.ts";
import { installedRecords, MANIFEST, partsOfId, projectExtensionFolders, storePath } from "./layout.ts";
import { idleParts, type Manifest, readManifest, unknownParts } from "./manifest.ts";
import { optionsOf, unmetNeeds, versionFault } from "./needs.ts";

export interface Found {
  id: string;
  root: string;
  /** What its data and secrets are filed under: its id, made unique for a project's own. */
  owner: string;
  origins: string[];
}

export interface Extension extends Found {
  /** A partial one has an unmet need: its text is loaded, and its programs are not started. */
  state: "on" | "off" | "partial" | "broken";
  /** Why it is not on. */
  reasons: string[];
  /** What its manifest says in vain. */
  notes: string[];
  /** Whether the user had it on, and would not expect its state. */
  isSurprising?: true;
  manifest?: Manifest;
}

export const isProjects = ({ id }: Pick<Found, "id">) => partsOfId(id)[1] === "project";

export function findExtensions(place: Place, settings: Settings): Found[] {
  const installed = Object.entries(installedRecords(place).read()).map(([id, record]): Found => ({
    id,
    root: storePath(place, "installed", id, String(record?.version)),
    owner: id,
    origins: record?.origins ?? [],
  }));
  const local = projectExtensionFolders(place, settings).flatMap((parent) =>
    (attempt(() => readdirSync(parent)) ?? []).filter((name) => existsSync(join(parent, name, MANIFEST))).map(
      (name) => {
        const [id, root] = [`${name}@project`, join(parent, name)];
        return { id, root, owner: `${id}-${sha256(root).slice(0, 8)}`, origins: [] };
      },
    )
  );
  return [...new Map([...local, ...installed].map((found) => [found.id, found])).values()];
}

/** A project's own come first, then the others in the order that they were installed. The first of a name is used. */
export async function inventory(place: Place, settings: Settings): Promise<Extension[]> {
  const extensions: Extension[] = [];
  for (const found of findExtensions(place, settings)) {
    const extension = await examine(found, place, settings);
    const namesake = extensions.find((other) => isLoaded(other) && other.manifest.name === extension.manifest?.name);
    const shadowed = { state: "off" as const, reasons: [`${namesake?.id} has the same name`] };
    extensions.push(namesake && isLoaded(extension) ? { ...extension, ...shadowed } : extension);
  }
  return extensions;
}

export const isLoaded = (extension: Extension): extension is Extension & { manifest: Manifest } =>
  extension.state === "on" || extension.state === "partial";

async function examine(found: Found, place: Place, settings: Settings): Promise<Extension> {
  const { id, root, origins } = found;
  const isEnabled = settings.values.extensions?.enabled?.[id] !== false;
  const isSurprising = isEnabled || undefined;
  try {
    const manifest = readManifest(root, place.platform);
    const known = { ...found, manifest, notes: [...idleParts(manifest), ...unknownParts(manifest)] };
    const off = (reason: string): Extension => ({ ...known, state: "off", reasons: [reason] });
    if (manifest.name !== partsOfId(id)[0]) {
      throw new Error(`"${join(root, MANIFEST)}" gives the name "${manifest.name}"`);
    }

    const fence = fenceAround(id, origins, settings);
    if (fence) return off(`"${fence}" is fenced`);
    if (!isEnabled) return off("it is disabled");
    const approval = await approvalOf(root, manifest, place);
    const remedy = `run mercury extensions trust ${id}`;
    if (approval === "none") return off(`it is not approved; ${remedy}`);
    if (approval === "outdated") return { ...off(`it has changed since you approved it; ${remedy}`), isSurprising };

    const tooOld = versionFault(manifest);
    if (tooOld) return { ...known, state: "broken", reasons: [tooOld], isSurprising };
    const reasons = unmetNeeds(id, manifest, optionsOf(found, manifest, place, settings), place);
    return reasons.length > 0
      ? { ...known, state: "partial", reasons, isSurprising }
      : { ...known, state: "on", reasons };
  } catch (error) {
    return { ...found, state: "broken", reasons: [messageOf(error)], notes: [], isSurprising };
  }
}

/** One extension, for people. */
export function describeExtension({ id, manifest, state, reasons, notes }: Extension): string {
  const heading = [id, manifest?.version, state, manifest?.description].filter(Boolean).join("  ");
  return [heading, ...reasons, ...notes].join("\n  ");
}

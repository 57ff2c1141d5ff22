// Installing, approving, updating and removing. What the user approves is the very copy that is then put in place.
import { cpSync, existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import type { Place } from "../../workspace/place.ts";
import { approvalOf, approvals, digestOf } from "./approval.ts";
import { CATALOGUE, type Offer } from "./catalogue.ts";
import { chooseId, type Context, refuseFenced } from "./context.ts";
import { describeManifest } from "./describe-manifest.ts";
import { fetchSource, inStaging, publish, withoutCredentials } from "./fetch-source.ts";
import { type Found, isProjects } from "./inventory.ts";
import { type Installed, installedRecords, partsOfId, storePath } from "./layout.ts";
import { idleParts, innerFolder, type Manifest, readManifest, unknownParts } from "./manifest.ts";
import { versionFault } from "./needs.ts";
import { completePlugin, MARKETPLACE } from "./plugin.ts";
import { catalogueOf, refreshSource, sourceFolder, sourceLabels, sourceNamed } from "./sources.ts";
import { forgetChoices } from "./switches.ts";

interface Staged {
  folder: string;
  manifest: Manifest;
  digest: string;
  origins: string[];
}

/** Called after the yes and before the extension can load, to save the user's choices for it. */
export type Prepare = (found: Pick<Found, "id" | "owner">, manifest: Manifest) => Promise<void>;

const rootOf = (place: Place, id: string, version: string) => storePath(place, "installed", id, version);

function offersIn(context: Context, label: string): [id: string, Offer][] {
  return catalogueOf(context, label).offers.map((offer) => [`${offer.name}@${label}`, offer]);
}

function chooseOffer(context: Context, given: string, action: string): [id: string, Offer] {
  const [, label] = partsOfId(given);
  const offers = new Map(
    label ? offersIn(context, label) : sourceLabels(context.place).flatMap((each) => {
      try {
        return offersIn(context, each);
      } catch (error) {
        context.settings.warn(`Skipped the source ${each}: ${messageOf(error)}`);
        return [];
      }
    }),
  );
  const remedy = /[/\\]/.test(given)
    ? `that is a source, so run mercury extensions add ${given}, then give a name that it offers`
    : "see mercury extensions sources, and add or refresh one";
  const id = chooseId([...offers.keys()], given, action, remedy);
  return [id, offers.get(id)!];
}

async function stage(context: Context, id: string, offer: Offer, staging: string): Promise<Staged> {
  const { place } = context;
  const label = partsOfId(id)[1]!;
  const origins = [sourceNamed(place, label).location, offer.git ?? []].flat().map(withoutCredentials);
  refuseFenced(context, id, origins);
  const source = sourceFolder(place, label);
  const fetched = offer.git && await fetchSource({ kind: "git", location: offer.git, ref: offer.ref }, staging, place);
  const listing = join(source, offer.listed ? MARKETPLACE : CATALOGUE);
  const original = innerFolder(fetched || source, offer.path ?? offer.subfolder ?? ".", listing, place.platform);
  // Read here first, so that a fault is named by a path that the user knows.
  if (!offer.listed) readManifest(original, place.platform);

  const folder = join(staging, "copy");
  cpSync(original, folder, { recursive: true, verbatimSymlinks: true, filter: (path) => basename(path) !== ".git" });
  if (offer.listed) completePlugin(folder, offer.listed, place.platform);
  const manifest = readManifest(folder, place.platform);
  const [listed, found] = [offer, manifest].map(({ name, version }) => `${name} ${version}`);
  // A plugin's own version counts, whatever its marketplace says.
  const fault = listed === found || manifest.pluginNotes && manifest.name === offer.name
    ? versionFault(manifest)
    : `its source lists ${listed}, but its manifest says ${found}`;
  if (fault) throw new MercuryError(`Cannot install "${id}": ${fault}`);
  return { folder, manifest, origins, digest: await digestOf(folder, manifest, place) };
}

function askApproval({ confirm }: Context, id: string, manifest: Manifest, from: string): Promise<void> {
  const lines = [describeManifest(manifest), ...idleParts(manifest), ...unknownParts(manifest), `from ${from}`];
  const { hooks, servers, language } = manifest.contributes;
  const runsNothing = [hooks, servers, language].every((table) => Object.keys(table ?? {}).length === 0);
  const warning = runsNothing ? "" : "\nIts hooks and servers run as you, without asking.";
  return confirm(lines.join("\n  ") + warning, `Approve ${id}?`, runsNothing);
}

async function putInPlace(place: Place, id: string, staged: Staged, staging: string, old?: Installed): Promise<void> {
  const { folder, manifest: { version }, digest, origins } = staged;
  const previous = old?.version === version ? old.previous : old?.version;
  publish(folder, rootOf(place, id, version), staging);
  await approvals(place).set(rootOf(place, id, version), { digest });
  await installedRecords(place).set(id, { version, previous, origins });
  if (old?.previous && ![version, previous].includes(old.previous)) {
    await discard(place, rootOf(place, id, old.previous));
  }
}

async function discard(place: Place, root: string): Promise<void> {
  await approvals(place).set(root, undefined);
  rmSync(root, { recursive: true, force: true });
}

/** Resolves to its id. One that is already installed, just as its source offers it, is only prepared. */
export function install(context: Context, given: string, prepare: Prepare): Promise<string> {
  const [id, offer] = chooseOffer(context, given, "install");
  const { place } = context;
  const old = installedRecords(place).read()[id];
  return inStaging(place, async (staging) => {
    const staged = await stage(context, id, offer, staging);
    if (old && staged.digest !== approvals(place).read()[rootOf(place, id, old.version)]?.digest) {
      throw new MercuryError(`Cannot install "${id}": it is installed; see mercury extensions update`);
    }
    if (!old) await askApproval(context, id, staged.manifest, staged.origins.at(-1)!);
    await prepare({ id, owner: id }, staged.manifest);
    if (!old) await putInPlace(place, id, staged, staging);
    return id;
  });
}

/** Approves an extension as it now lies on disk. */
export async function trust(context: Context, found: Found, prepare: Prepare): Promise<void> {
  const { id, root, origins } = found;
  refuseFenced(context, id, origins);
  const manifest = readManifest(root, context.place.platform);
  const digest = await digestOf(root, manifest, context.place);
  await askApproval(context, id, manifest, root);
  await prepare(found, manifest);
  await approvals(context.place).set(root, { digest });
}

function recordOf(place: Place, id: string): Installed {
  const record = installedRecords(place).read()[id];
  if (record) return record;
  throw new MercuryError(`Cannot update "${id}": it is the project's own; change it there, then trust it again`);
}

/** Fetches its source again. Resolves to what happened, in words. */
export async function update(context: Context, id: string): Promise<string> {
  const { place } = context;
  const old = recordOf(place, id);
  refuseFenced(context, id, []);
  await refreshSource(context, partsOfId(id)[1]!);
  const [, offer] = chooseOffer(context, id, "update");
  return await inStaging(place, async (staging) => {
    const staged = await stage(context, id, offer, staging);
    const root = rootOf(place, id, old.version);
    const isApproved = staged.digest === approvals(place).read()[root]?.digest;
    if (isApproved && staged.manifest.version === old.version && await isIntact(root, staged.manifest, place)) {
      return `${id} is up to date, at ${old.version}`;
    }
    if (!isApproved) await askApproval(context, id, staged.manifest, staged.origins.at(-1)!);
    await putInPlace(place, id, staged, staging, old);
    return `Updated ${id} from ${old.version} to ${staged.manifest.version}`;
  });
}

async function isIntact(root: string, manifest: Manifest, place: Place): Promise<boolean> {
  return await approvalOf(root, manifest, place).catch(() => "outdated") === "given";
}

/** Swaps it with the version before, which keeps its own approval. */
export async function rollBack({ place }: Context, id: string): Promise<string> {
  const { version, previous, origins } = recordOf(place, id);
  if (!previous || !existsSync(rootOf(place, id, previous))) {
    throw new MercuryError(`Cannot take "${id}" back: no earlier version of it is kept`);
  }
  await installedRecords(place).set(id, { version: previous, previous: version, origins });
  return `Took ${id} back from ${version} to ${previous}`;
}

/** A project's own loses its approval, and keeps its files. */
export async function uninstall(context: Context, found: Found, keepData: boolean): Promise<void> {
  const { place } = context;
  const { id, root, owner } = found;
  const record = await installedRecords(place).set(id, undefined);
  await approvals(place).set(root, undefined);
  if (record?.previous) await discard(place, rootOf(place, id, record.previous));
  if (!isProjects(found)) rmSync(storePath(place, "installed", id), { recursive: true, force: true });
  await forgetChoices(context, found, keepData);
  if (!keepData) rmSync(storePath(place, "data", owner), { recursive: true, force: true });
}

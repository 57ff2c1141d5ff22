// Checks an extension or a source as its author would want: strictly, and without running any of it.
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { messageOf } from "../../protocol/errors.ts";
import type { Place } from "../../workspace/place.ts";
import { hooksIn } from "../hooks/list-hooks.ts";
import { findSkills, type SkillFolder } from "../skills/find-skills.ts";
import { digestOf } from "./approval.ts";
import { CATALOGUE, readCatalogue } from "./catalogue.ts";
import { MANIFEST } from "./layout.ts";
import { idleParts, innerFolder, type Manifest, readManifest, unknownParts } from "./manifest.ts";

interface Inspection {
  path: string;
  ok: boolean;
  errors: string[];
  warnings: string[];
  /** `items` are its skills and commands. */
  extensions: { manifest: Manifest; digest: string; items: string[] }[];
}

export async function inspect(place: Place, given: string): Promise<Inspection> {
  const named = resolve(place.cwd, given);
  const path = [MANIFEST, CATALOGUE].includes(basename(named)) ? dirname(named) : named;
  const report: Inspection = { path, ok: false, errors: [], warnings: [], extensions: [] };
  const note = (error: unknown) => void report.errors.push(messageOf(error));
  try {
    const { offers, faults } = readCatalogue(path, place.platform);
    report.errors.push(...faults);
    for (const offer of offers) {
      if (offer.path === undefined) report.warnings.push(`${offer.name} is in another repository, and was not checked`);
      else if (offer.listed) report.warnings.push(`${offer.name} is a marketplace's plugin; inspect its own folder`);
      else await inspectOffer(offer.path, offer, report, place).catch(note);
    }
  } catch (error) {
    note(existsSync(path) ? error : `Cannot inspect "${given}": there is no such folder`);
  }
  return { ...report, ok: report.errors.length === 0 };
}

async function inspectOffer(
  path: string,
  listed: Pick<Manifest, "name" | "version">,
  report: Inspection,
  place: Place,
) {
  const root = innerFolder(report.path, path, join(report.path, CATALOGUE), place.platform);
  const manifest = readManifest(root, place.platform);
  const { name, version, contributes } = manifest;
  const fault = (text: string) => void report.errors.push(text);
  if (name !== listed.name || version !== listed.version) {
    fault(`${CATALOGUE} lists ${listed.name} ${listed.version}, but its manifest says ${name} ${version}`);
  }
  unknownParts(manifest).forEach(fault);
  report.warnings.push(...idleParts(manifest));
  hooksIn(contributes.hooks, join(root, MANIFEST), fault);
  const sources = (kind: SkillFolder["kind"], folders: string[]) =>
    folders.map((folder): SkillFolder => ({ kind, folder: resolve(root, folder), extension: { name, values: {} } }));
  const items = await findSkills(
    [...sources("skill", contributes.skills), ...sources("command", contributes.commands)],
    fault,
  );
  report.extensions.push({
    manifest,
    digest: await digestOf(root, manifest, place),
    items: items.map(({ name }) => name),
  });
}

import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import type { Settings } from "../../settings/settings.ts";
import type { Place } from "../../workspace/place.ts";
import { projectRoot } from "../../workspace/project.ts";
import { stampOf } from "./approval.ts";
import type { Contribution } from "./contribution.ts";
import { type Extension, inventory, isLoaded, isProjects } from "./inventory.ts";
import { storePath } from "./layout.ts";
import type { Manifest } from "./manifest.ts";
import { optionsOf } from "./needs.ts";
import { substituteAll, type Values, variableOf } from "./substitute.ts";

export async function loadContributions(place: Place, settings: Settings): Promise<Contribution[]> {
  const extensions = await inventory(place, settings);
  for (const { id, state, reasons } of extensions.filter(({ isSurprising }) => isSurprising)) {
    const effect = state === "partial" ? "runs without its hooks and servers" : "is not loaded";
    settings.warn(`extensions: ${id} ${effect}: ${reasons.join("; ")}`);
  }
  return extensions.filter(isLoaded).map((extension) => contributionOf(extension, place, settings));
}

function contributionOf(extension: Extension & { manifest: Manifest }, place: Place, settings: Settings): Contribution {
  const { id, root, owner, state, manifest } = extension;
  const { skills, commands, agents, ...programs } = manifest.contributes;
  const { hooks, servers, language } = state === "on" ? programs : { hooks: {}, servers: {}, language: {} };
  const data = storePath(place, "data", owner);
  mkdirSync(data, { recursive: true });

  const options = optionsOf(extension, manifest, place, settings);
  const values: Values = { MERCURY_EXTENSION_ROOT: root, MERCURY_EXTENSION_DATA: data };
  if (manifest.pluginNotes) values.CLAUDE_PROJECT_DIR = settings.folders[0] ?? projectRoot(place);
  const secrets: Values = {};
  for (const [key, { sensitive }] of Object.entries(manifest.needs.options)) {
    (sensitive ? secrets : values)[`option.${key}`] = options.get(key) ?? "";
  }
  const asVariables = (given: Values) => Object.entries(given).map(([key, value]) => [variableOf(key), value] as const);
  const all = { ...values, ...secrets };
  const inRoot = (paths: string[]) => paths.map((path) => resolve(root, path));
  const stamp = isProjects(extension) && stampOf(root);
  return {
    name: manifest.name,
    id,
    root,
    isPlugin: manifest.pluginNotes !== undefined,
    skills: inRoot(skills),
    commands: inRoot(commands),
    agents: inRoot(agents),
    hooks,
    servers: substituteAll(servers, all),
    language: substituteAll(language, all),
    values,
    // Python's caches would count as a change to what was approved.
    env: { ...Object.fromEntries(asVariables(all)), PYTHONDONTWRITEBYTECODE: "1" },
    secrets: new Map(asVariables(secrets)),
    hasChanged: stamp ? () => stampOf(root) !== stamp : undefined,
  };
}

// `mercury-extension.json`: what an extension is, adds and needs.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import * as v from "valibot";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import { checked } from "../../protocol/issues.ts";
import { covers } from "../../settings/folders.ts";
import { optionValue } from "../../settings/groups/extensions.ts";
import { parseJsonc } from "../../settings/jsonc.ts";
import { text, texts } from "../../settings/keys.ts";
import { isFolder } from "../../workspace/path-kind.ts";
import type { Platform } from "../../workspace/place.ts";
import { readText } from "../../workspace/read-text.ts";
import { realPath } from "../../workspace/real-path.ts";
import { MANIFEST } from "./layout.ts";
import { PLUGIN, readPlugin } from "./plugin.ts";

export const NameSchema = v.pipe(v.string(), v.regex(/^[a-z0-9-]{1,40}$/, "expected 1 to 40 of a-z, 0-9 and -"));

/** It names a folder. */
export const VersionSchema = v.pipe(v.string(), v.regex(/^\w([\w.+-]{0,62}\w)?$/, "expected a version such as 1.0.0"));

const only = <Entries extends v.ObjectEntries>(entries: Entries) =>
  v.strictObject(entries, `expected an object with only ${Object.keys(entries).join(", ")}`);
const table = v.optional(v.record(v.string(), v.unknown()), {});
const list = v.optional(texts(), []);

const OptionSchema = only({
  type: v.optional(v.picklist(["string", "number", "boolean"]), "string"),
  description: v.optional(v.string()),
  required: v.optional(v.boolean()),
  default: v.optional(optionValue()),
  sensitive: v.optional(v.boolean()),
});
const optionKey = v.pipe(v.string(), v.regex(/^[A-Za-z]\w*$/, "expected a key of letters, digits and _"));

const ManifestSchema = v.object({
  $schema: v.optional(v.string()),
  name: NameSchema,
  version: VersionSchema,
  description: v.pipe(text(), v.maxLength(200, "expected at most 200 characters")),
  author: v.optional(v.unknown()),
  homepage: v.optional(v.string()),
  license: v.optional(v.string()),
  mercury: v.optional(v.pipe(v.string(), v.regex(/^>= ?\d+\.\d+\.\d+$/, "expected a least version, as >=1.2.3"))),
  contributes: v.optional(
    only({
      skills: list,
      commands: list,
      agents: list,
      hooks: table,
      servers: table,
      language: table,
      channels: v.optional(v.unknown()),
      keybindings: v.optional(v.unknown()),
    }),
    {},
  ),
  needs: v.optional(
    only({ binaries: list, env: list, network: list, options: v.optional(v.record(optionKey, OptionSchema), {}) }),
    {},
  ),
}, "is required");

export type Option = v.InferOutput<typeof OptionSchema>;
export type Manifest = v.InferOutput<typeof ManifestSchema> & {
  unknownKeys: string[];
  /** Present for a Claude Code plugin: what in it has no effect. */
  pluginNotes?: string[];
};

/** Reads a JSON file of a known shape. What it throws names the file. */
export function readShaped<Schema extends v.GenericSchema>(file: string, schema: Schema) {
  const content = readText(file);
  if (content === undefined) throw new MercuryError(`Cannot read "${file}": there is no such file`);
  const given = parseJsonc(content, file);
  return { given, value: shaped(file, schema, given) };
}

function shaped<Schema extends v.GenericSchema>(file: string, schema: Schema, given: unknown) {
  try {
    return checked(schema, given);
  } catch (error) {
    throw new MercuryError(`Cannot use "${file}": ${messageOf(error)}`);
  }
}

/** The real path of a folder inside `root`. `file` is the one that names it. */
export function innerFolder(root: string, path: string, file: string, platform: Platform): string {
  const folder = realPath(resolve(root, path));
  if (!covers(realPath(root), folder, platform)) {
    throw new MercuryError(`Cannot use "${file}": "${path}" leads outside its folder`);
  }
  if (isFolder(folder)) return folder;
  throw new MercuryError(`Cannot use "${file}": there is no folder "${path}"`);
}

export function readManifest(root: string, platform: Platform): Manifest {
  const file = join(root, MANIFEST);
  if (!existsSync(file) && existsSync(join(root, PLUGIN))) {
    const { manifest, notes } = readPlugin(root, platform);
    return { ...shaped(join(root, PLUGIN), ManifestSchema, manifest), unknownKeys: [], pluginNotes: notes };
  }
  const { given, value } = readShaped(file, ManifestSchema);
  const { skills, commands, agents } = value.contributes;
  for (const path of [...skills, ...commands, ...agents]) innerFolder(root, path, file, platform);
  return { ...value, unknownKeys: Object.keys(given).filter((key) => !Object.hasOwn(ManifestSchema.entries, key)) };
}

/** What a manifest says that has no effect. */
export function idleParts({ contributes, pluginNotes }: Manifest): string[] {
  return pluginNotes ?? (["channels", "keybindings"] as const).filter((key) => contributes[key] !== undefined)
    .map((key) => `Mercury has no ${key} for extensions, so contributes.${key} does nothing`);
}

export const unknownParts = ({ unknownKeys }: Manifest) =>
  unknownKeys.map((key) => `"${key}" is not a key of ${MANIFEST}`);

// The user's choices about extensions: on or off, options, and the blocklist.
import { MercuryError, UsageError } from "../../protocol/errors.ts";
import { storedCredentials } from "../../settings/credentials.ts";
import { type KeyPath, valueAt } from "../../settings/tree.ts";
import type { Context } from "./context.ts";
import type { Found } from "./inventory.ts";
import type { Manifest, Option } from "./manifest.ts";
import { secretName } from "./needs.ts";

type Owner = Pick<Found, "id" | "owner">;

/** An untrusted project's settings are not read, so a choice saved there would do nothing. */
export function requireTrust({ settings, place }: Context): void {
  if (!settings.trusted) {
    throw new MercuryError(`Cannot use --project: "${place.cwd}" is not trusted; run mercury trust`);
  }
}

export async function setEnabled({ settings }: Context, id: string, on: boolean, inProject = false): Promise<void> {
  await settings.edit(inProject ? "project" : "user", ["extensions", "enabled", id], () => on);
}

/** On in this project, and off wherever the user has not said otherwise. */
export async function enableOnlyHere(context: Context, id: string): Promise<void> {
  await context.settings.edit<boolean>("user", ["extensions", "enabled", id], (on = false) => on);
  await setEnabled(context, id, true, true);
}

export function optionNamed({ name, needs: { options } }: Manifest, key: string): Option {
  if (Object.hasOwn(options, key)) return options[key]!;
  throw new UsageError(`Cannot set "${key}": the options of ${name} are ${Object.keys(options).join(", ") || "none"}`);
}

function typed(key: string, text: string, { type }: Option): string | number | boolean {
  if (text === "") throw new UsageError(`Cannot set "${key}": no value was given`);
  if (type === "string") return text;
  if (type === "number" && Number.isFinite(Number(text))) return Number(text);
  if (type === "boolean" && (text === "true" || text === "false")) return text === "true";
  throw new UsageError(`Cannot set "${key}": give ${type === "number" ? "a number" : "true or false"}`);
}

/** Saves none unless all are valid. A sensitive one never reaches settings. */
export async function setOptions(
  context: Context,
  { id, owner }: Owner,
  manifest: Manifest,
  given: Map<string, string>,
) {
  const values = [...given].map(([key, text]) => ({ key, value: typed(key, text, optionNamed(manifest, key)) }));
  for (const { key, value } of values) {
    if (optionNamed(manifest, key).sensitive) {
      await storedCredentials(context.place).set(secretName(owner, key), { kind: "key", key: String(value) });
    } else await context.settings.edit("user", ["extensions", "options", id, key], () => value);
  }
}

const userValue = ({ settings }: Context, path: KeyPath) =>
  valueAt(settings.layers.findLast(({ source }) => source === "user")?.values, path);

/** Clears what the user's own settings and credentials hold for it. A project's settings are shared, and stay. */
export async function forgetChoices(context: Context, { id, owner }: Owner, keepOptions: boolean): Promise<void> {
  for (const group of keepOptions ? ["enabled"] : ["enabled", "options"]) {
    const path = ["extensions", group, id];
    if (userValue(context, path) !== undefined) await context.settings.edit("user", path, () => undefined);
  }
  if (keepOptions) return;
  const stored = storedCredentials(context.place);
  for (const name of Object.keys(stored.read())) {
    if (name.startsWith(secretName(owner))) await stored.set(name, undefined);
  }
}

const BLOCKED = ["extensions", "blocked"];

export async function fence({ settings }: Context, entry: string): Promise<void> {
  await settings.edit<string[]>("user", BLOCKED, (entries = []) => [...new Set([...entries, entry])]);
}

export async function unfence({ settings }: Context, entry: string): Promise<void> {
  const holders = settings.layers.filter(({ values }) => values.extensions?.blocked?.includes(entry));
  if (holders.length === 0) throw new MercuryError(`Cannot unfence "${entry}": it is not in extensions.blocked`);
  const other = holders.find(({ source }) => source !== "user");
  if (other) throw new MercuryError(`Cannot unfence "${entry}": "${other.file}" fences it; remove it there`);
  await settings.edit<string[]>("user", BLOCKED, (entries = []) => entries.filter((each) => each !== entry));
}

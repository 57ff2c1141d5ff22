// An extension's options, and what else it needs of this machine.
import { VERSION } from "../../protocol/version.ts";
import { storedCredentials } from "../../settings/credentials.ts";
import type { Settings } from "../../settings/settings.ts";
import { findProgram } from "../../workspace/find-program.ts";
import type { Place } from "../../workspace/place.ts";
import type { Manifest } from "./manifest.ts";

/** Sensitive options are kept with the providers' keys, in the one file that no tool may read. */
export const secretName = (owner: string, key = "") => `extension:${owner}:${key}`;

interface Owner {
  id: string;
  /** What its data and secrets are filed under. */
  owner: string;
}

/** The options that have a value, as text. */
export function optionsOf({ id, owner }: Owner, { needs }: Manifest, place: Place, { values }: Settings) {
  const valueOf = (key: string, sensitive?: boolean) => {
    if (!sensitive) return values.extensions?.options?.[id]?.[key];
    const stored = storedCredentials(place).read()[secretName(owner, key)];
    return stored?.kind === "key" ? stored.key : undefined;
  };
  return new Map(
    Object.entries(needs.options).flatMap(([key, option]) => {
      const value = valueOf(key, option.sensitive) ?? option.default;
      return value === undefined ? [] : [[key, String(value)]];
    }),
  );
}

/** Each with its remedy. */
export function unmetNeeds(id: string, { needs }: Manifest, options: Map<string, string>, place: Place): string[] {
  return [
    ...needs.binaries.filter((name) => !findProgram(name, place)).map((name) => `it needs ${name} on PATH`),
    ...needs.env.filter((name) => !place.env[name]).map((name) => `it needs the variable ${name}`),
    ...Object.entries(needs.options).filter(([key, { required }]) => required && !options.has(key))
      .map(([key]) => `it needs an option: run mercury extensions enable ${id} --option ${key}`),
  ];
}

/** Says so when this release is older than the manifest asks for. */
export function versionFault({ mercury }: Manifest): string | undefined {
  const numbers = (text: string) => (text.match(/\d+/g) ?? []).map(Number);
  const ours = numbers(VERSION);
  const gap = numbers(mercury ?? "").map((least, index) => least - ours[index]!).find((gap) => gap !== 0) ?? 0;
  return gap > 0 ? `it needs Mercury ${mercury}, and this is ${VERSION}; run mercury update` : undefined;
}

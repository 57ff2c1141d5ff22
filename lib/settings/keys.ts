// What settings are declared with.
import * as v from "valibot";

/** Where settings come from, lowest priority first. */
export const SOURCES = ["user", "project", "local", "flag", "managed"] as const;
export type Source = (typeof SOURCES)[number];

/** How far a key is believed. What is said of an object holds for everything in it. */
export interface Safeguards {
  /** The only sources that may supply it. */
  from?: readonly Source[];
  /** A bad value stops the launch, since going on without it could allow what the user meant to forbid. */
  vital?: true;
  /** It can only restrict, so even an untrusted folder may supply it. */
  untrusted?: true;
  /** A safety switch. This is its safe value, and the only one that a project's own files may give it. */
  safeWhen?: boolean;
  /** The change that loosens it, and is held back mid-session. `rising` means towards a mode that asks less. */
  loosens?: "adding" | "removing" | "changing" | "rising";
  /** Says which values are kept as they are written, for the feature that reads them to check. */
  keepsAsWritten?(value: unknown): boolean;
  /** In an object with free keys: further safeguards for some of them. */
  byName?(key: string): Safeguards | undefined;
}

/** The sources that a cloned repository cannot write. */
export const OUTSIDE_FOLDER = ["user", "flag", "managed"] as const;
export const NOT_PROJECT = ["user", "local", "flag", "managed"] as const;

export const isProjects = (source: Source): boolean => source === "project" || source === "local";

export function key<Schema extends v.GenericSchema>(schema: Schema, description: string, safeguards: Safeguards = {}) {
  return v.optional(v.pipe(schema, v.description(description), v.metadata({ safeguards })));
}

export const text = () => v.pipe(v.string(), v.nonEmpty("expected some text"));
export const texts = () => v.array(text());
export const count = (least: number) => v.pipe(v.number(), v.integer(), v.minValue(least));
export const address = () => v.pipe(v.string(), v.regex(/^https?:\/\/\S+$/, "expected an http:// or https:// address"));
export const byName = <Schema extends v.GenericSchema>(schema: Schema) => v.record(v.string(), schema);

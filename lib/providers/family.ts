// What a row of the family table holds.
import type { JsonObject } from "../protocol/messages.ts";
import type { Effort } from "../protocol/modes.ts";
import type { SettingsValues } from "../settings/schema.ts";
import type { Env, Place } from "../workspace/place.ts";
import type { DigestName } from "./catalogue/digests.ts";
import type { Endpoint, Quirks, Wire } from "./endpoint.ts";

/** What everything in this folder is handed. */
export interface ProviderContext {
  place: Place;
  settings: { readonly values: SettingsValues };
  /** Once it aborts, a model is opened without waiting for any server or key command. */
  hurry?: AbortSignal;
}

/** What one model can do. The family guesses, the catalogue and the provider know better, and settings best. */
export interface Traits {
  wire?: Wire;
  contextWindow?: number;
  maxOutputTokens?: number;
  reasoning?: Endpoint["reasoning"];
  efforts?: readonly Effort[];
  images?: boolean;
  /** How many parameters it has, where its server says. */
  parameters?: number;
  quirks?: Quirks;
}

/** Models that succeed one another. */
export interface Line {
  /** The bare word that picks the newest of them. */
  word?: string;
  /** The newest that fits the first of these is taken, and the others stand in when none does. */
  picks: RegExp[];
}

export type ServerKindName = "ollama" | "lmstudio" | "vllm" | "llamacpp";

/** A provider: one of the table's, a custom endpoint, or a local server. */
export interface Family {
  id: string;
  label: string;
  /** Other names that `auth` takes. */
  aliases?: string[];
  /** The first that is set wins. */
  keyVariables: string[];
  keyCommand?: string;
  keyOptional?: boolean;
  /** Where a key is checked, when the model list would answer without one. */
  keyCheckPath?: string;
  baseUrl: string;
  /** The variable that overrides the address. */
  baseVariable?: string;
  /** Addresses that `auth login` picks by name. */
  regions?: Record<string, string>;
  /** For a provider whose keys each work at one address only: those to try, in order. */
  addressesFor?(key: string, env: Env): string[];
  /** Given its general address, the one that serves its subscription. */
  planAddress?(baseUrl: string): string;
  headers?(sessionId: string): Record<string, string>;
  wire: Wire;
  /** It serves models on several wires under one address, and the catalogue says which. */
  wireVaries?: true;
  quirks?: Quirks;
  /** The body fields that turn thinking on or off, for a model that can think. */
  thinking?(on: boolean): JsonObject;
  /** The body fields that ask for prompt caching, where it is not automatic. */
  caching?(sessionId: string): JsonObject;
  /** Another reason why it might refuse a key. */
  refusalHint?: string;
  /** The ids that are its own as they stand. Its other ids begin with `<id>/`. */
  ids?: RegExp;
  /** What the wire puts ahead of an id that has no slash. */
  idPath?: string;
  /** A routing hint that may follow a listed id. */
  idSuffix?: RegExp;
  /** The first is the family's default. */
  lines?: Line[];
  /** Models that settings name, in place of a fetched list. */
  models?: string[];
  traits?(wireId: string): Traits;
  catalogue?: DigestName;
  /** That catalogue is another provider's, so its prices do not hold here. */
  borrowsCatalogue?: true;
  /** Set for a cloud, which works out its own address, and has a sign-in of its own for when there is no key. */
  cloud?: {
    name: "bedrock" | "vertex" | "azure";
    signIn: string;
    /** Variables, and files in the user's home, that suggest such a sign-in. */
    signs: string[];
    remedy: string;
  };
  /** It may cut a prompt that is too long instead of refusing it, so we measure first. */
  overflowsSilently?: boolean;
  /** Set for a model server that people run themselves. */
  server?: ServerKindName;
}

import type { Traits } from "../family.ts";
import type { Rates } from "./rates.ts";

/** What the catalogue says of one model. It has no place for an address, so a catalogue can never send a key astray. */
export interface Entry extends Pick<Traits, "contextWindow" | "efforts" | "images" | "wire"> {
  /** The most tokens that a reply may have. */
  outputLimit?: number;
  reasons?: boolean;
  rates?: Rates;
}

/** One provider's part of the catalogue, as it is shipped and as it is saved. */
export interface Digest {
  /** In milliseconds since 1970. */
  madeAt: number;
  models: Record<string, Entry>;
}

import type { Place } from "../workspace/place.ts";
import { RecordFile } from "./record-file.ts";

interface StoredKey {
  kind: "key";
  key: string;
}

export interface StoredTokens {
  kind: "oauth";
  accessToken: string;
  refreshToken?: string;
  /** In milliseconds since 1970. */
  expiresAt?: number;
}

export type StoredCredential = StoredKey | StoredTokens;

/** What `auth login` stored, by provider family. */
export const storedCredentials = (place: Place) => new RecordFile<StoredCredential>(place, ".credentials.json");

/** The one file that holds provider keys and tokens. No tool may read it. */
export const credentialsPath = (place: Place) => storedCredentials(place).path;

// A server's tokens and client registration. They share the providers' file, which no tool may read.
import { sha256 } from "#sha256";
import type { StoredOAuthClientInformation, StoredOAuthTokens } from "@modelcontextprotocol/client";
import { storedCredentials } from "../../settings/credentials.ts";
import type { Place } from "../../workspace/place.ts";

type Client = StoredOAuthClientInformation;
type Tokens = StoredOAuthTokens;

/** Scopes together. */
export const scopeOf = (...scopes: (string | undefined)[]) =>
  [...new Set(scopes.join(" ").split(" "))].filter(Boolean).join(" ") || undefined;

/** Kept by address, so that a definition which points elsewhere never gets another server's tokens. */
export function signInStore(url: string, place: Place) {
  const file = storedCredentials(place);
  const id = sha256(url).slice(0, 16);
  const [tokensKey, clientKey, scopeKey] = [`mcp:${id}:tokens`, `mcp:${id}:client`, `mcp:${id}:scope`];
  const whole = <Value>(key: string) => (file.read()[key] as { whole: Value } | undefined)?.whole;

  return {
    tokens: () => whole<Tokens>(tokensKey),
    client: () => whole<Client>(clientKey),
    /** What the server has asked for since the last sign-in. */
    wantedScope: () => whole<string>(scopeKey),

    /** Adds to that scope, or forgets it. */
    async wantScope(scope?: string): Promise<void> {
      const stored = scope
        ? { kind: "key" as const, key: "", whole: scopeOf(whole<string>(scopeKey), scope) }
        : undefined;
      await file.set(scopeKey, stored);
    },

    async saveTokens(whole?: Tokens): Promise<void> {
      const stored = whole
        && { kind: "oauth" as const, accessToken: whole.access_token, refreshToken: whole.refresh_token, whole };
      await file.set(tokensKey, stored);
    },

    async saveClient(whole?: Client): Promise<void> {
      const stored = whole && { kind: "key" as const, key: whole.client_secret ?? "", whole };
      await file.set(clientKey, stored);
    },
  };
}

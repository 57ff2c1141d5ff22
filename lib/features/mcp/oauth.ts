import type { OAuthClientProvider } from "@modelcontextprotocol/client";
import type { Place } from "../../workspace/place.ts";
import type { RemoteEntry } from "./entry.ts";
import { signInStore } from "./sign-in-store.ts";

/** What a server's 401 or 403 said about signing in. */
export interface Challenge {
  resourceMetadataUrl?: URL;
  scope?: string;
  /** Whether the user is signed in, with too little access. */
  lacksScope?: boolean;
}

/** The SDK's view of what is stored for a server. It refreshes tokens, and never opens a browser. */
export function oauthProvider(entry: RemoteEntry, place: Place, redirectUrl: string): OAuthClientProvider {
  const store = signInStore(entry.url, place);
  const clientId = entry.oauth?.clientId;
  let verifier = "";
  return {
    redirectUrl,
    sdkLogger: { debug() {}, warn() {} },
    clientMetadataUrl: entry.oauth?.clientMetadataUrl,
    clientMetadata: {
      client_name: "Mercury",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    clientInformation() {
      const client = store.client();
      return !clientId || client?.client_id === clientId ? client : { client_id: clientId };
    },
    saveClientInformation: store.saveClient,
    tokens: store.tokens,
    saveTokens: store.saveTokens,
    // Some servers, such as Microsoft's, refuse a refresh that does not repeat its scope.
    scopeForRefresh: (tokens) => tokens.scope,
    saveCodeVerifier: (made) => void (verifier = made),
    codeVerifier: () => verifier,
    redirectToAuthorization() {},
    async invalidateCredentials(what) {
      if (what === "all" || what === "tokens") await store.saveTokens(undefined);
    },
  };
}

/** Absent before the first sign-in, so that merely connecting registers no client anywhere. */
export function savedSignIn(entry: RemoteEntry, place: Place): OAuthClientProvider | undefined {
  return signInStore(entry.url, place).tokens() && oauthProvider(entry, place, "http://127.0.0.1/callback");
}

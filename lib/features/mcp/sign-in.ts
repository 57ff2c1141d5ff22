import { auth, type OAuthClientProvider, type OAuthDiscoveryState } from "@modelcontextprotocol/client";
import { type Attempt, authorizeInBrowser, type SignInGuide } from "../../providers/sign-in/callback.ts";
import { fetchIn } from "../../workspace/fetch-in.ts";
import type { Place } from "../../workspace/place.ts";
import type { RemoteEntry } from "./entry.ts";
import { type Challenge, oauthProvider } from "./oauth.ts";
import { scopeOf, signInStore } from "./sign-in-store.ts";

/** A client that has no tokens, and whose registration is kept only in memory. */
function freshClient(entry: RemoteEntry, place: Place, redirectUri: string, state: string, guide: SignInGuide) {
  const saved = oauthProvider(entry, place, redirectUri);
  let registered: Awaited<ReturnType<OAuthClientProvider["clientInformation"]>>;
  let discovery: OAuthDiscoveryState | undefined;
  let askedScope: string | undefined;
  return {
    ...saved,
    state: () => state,
    tokens: () => undefined,
    clientInformation: () => registered ?? (entry.oauth?.clientId ? saved.clientInformation() : undefined),
    saveClientInformation: (client) => void (registered = client),
    discoveryState: () => discovery,
    saveDiscoveryState: (found) => void (discovery = found),
    // A server that grants all that was asked need not say so.
    saveTokens: (tokens) => saved.saveTokens({ ...tokens, scope: tokens.scope ?? askedScope }),
    redirectToAuthorization(page) {
      askedScope = page.searchParams.get("scope") ?? undefined;
      guide.visit(page.href);
    },
  } satisfies OAuthClientProvider;
}

/** Has the user sign in to a server in a browser, and stores the tokens. */
export async function signIn(entry: RemoteEntry, challenge: Challenge, place: Place, guide: SignInGuide) {
  const store = signInStore(entry.url, place);
  const scope = scopeOf(store.tokens()?.scope, store.wantedScope(), challenge.scope);
  const options = { ...challenge, scope, serverUrl: entry.url, fetchFn: fetchIn(place.env) };
  const failed = new AbortController();
  let client!: OAuthClientProvider;
  function plan({ port, state }: Attempt) {
    const redirectUri = `http://127.0.0.1:${port}/callback`;
    client = freshClient(entry, place, redirectUri, state, guide);
    return { page: entry.url, redirectUri };
  }

  try {
    const { code, issuer } = await authorizeInBrowser(plan, {
      visit: () => void auth(client, options).catch((error) => failed.abort(error)),
      signal: AbortSignal.any([failed.signal, ...guide.signal ? [guide.signal] : []]),
    }, entry.oauth?.callbackPort);
    await auth(client, { ...options, authorizationCode: code, iss: issuer });
    // A registration names its port, so each sign-in makes a new one. It replaces the old only once it has worked.
    await store.saveClient(await client.clientInformation());
    await store.wantScope(undefined);
  } catch (error) {
    throw failed.signal.reason ?? error;
  }
}

import {
  extractWWWAuthenticateParams,
  type FetchLike,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import * as v from "valibot";
import { attempt, MercuryError } from "../../protocol/errors.ts";
import { bashCommand } from "../../tools/shell/find-bash.ts";
import { fetchIn, USER_AGENT } from "../../workspace/fetch-in.ts";
import type { Env, Place } from "../../workspace/place.ts";
import { runProgram } from "../../workspace/processes.ts";
import type { RemoteEntry } from "./entry.ts";
import { type Challenge, savedSignIn } from "./oauth.ts";
import { readResponse } from "./read-response.ts";
import { signInStore } from "./sign-in-store.ts";
import type { Watch } from "./watched-transport.ts";

const HELPER_PATIENCE_MS = 10_000;
const HelperOutput = v.pipe(v.string(), v.parseJson(), v.record(v.string(), v.string()));

interface RemoteOptions {
  place: Place;
  /** Where the headers helper runs, and with what. */
  cwd: string;
  env: Env;
  signal: AbortSignal;
  /** Hears that the server wants the user to sign in. */
  onChallenge(challenge: Challenge): void;
}

async function helperHeaders(command: string, { place, cwd, env, signal }: RemoteOptions) {
  const argv = bashCommand(command, place);
  const { code, stdout } = await runProgram(argv, { cwd, env, signal, timeoutMs: HELPER_PATIENCE_MS });
  if (code !== 0) throw new MercuryError(`its headersHelper exited with code ${code}`);
  const headers = v.safeParse(HelperOutput, stdout);
  if (!headers.success) throw new MercuryError("its headersHelper must print a JSON object of headers");
  return headers.output;
}

/** A server at an address, over streamable HTTP or SSE. Its headers go to its own origin alone. */
export async function remoteTransport(entry: RemoteEntry, options: RemoteOptions, watch: Watch): Promise<Transport> {
  if (!/^https?:/i.test(entry.url) || !URL.canParse(entry.url)) throw new MercuryError("its url is not a web address");
  const url = new URL(entry.url);
  const own = new Headers({
    ...entry.headers,
    ...entry.headersHelper ? await helperHeaders(entry.headersHelper, options) : {},
  });
  const usesOAuth = !own.has("authorization");
  const send = fetchIn(options.place.env);

  /** Whether the stream may be open on which a server can answer later. */
  let isListening = false;

  async function hearRefusal(response: Response): Promise<void> {
    const { error, resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response);
    const lacksScope = response.status === 403 && error === "insufficient_scope";
    // Kept, because the sign-in may happen in another process, to which the server says nothing of it.
    if (lacksScope && scope) await signInStore(entry.url, options.place).wantScope(scope);
    if (lacksScope || response.status === 401) options.onChallenge({ resourceMetadataUrl, scope, lacksScope });
  }

  const fetch: FetchLike = async (address, init) => {
    const headers = new Headers({ ...USER_AGENT, ...Object.fromEntries(new Headers(init?.headers)) });
    if (new URL(address).origin === url.origin) own.forEach((value, name) => headers.set(name, value));
    const listens = headers.get("accept") === "text/event-stream";
    isListening ||= listens;
    const response = await send(address, { ...init, headers });
    if (listens) isListening = response.ok;
    if (usesOAuth && !response.ok) await hearRefusal(response);
    const sent = entry.type === "http" ? attempt(() => JSON.parse(String(init?.body))) : undefined;
    const id = sent?.method && sent.id;
    if (id !== undefined && response.status === 202 && !isListening) {
      throw new Error("it accepted the request, and sent no answer");
    }
    return await readResponse(response, id, watch);
  };

  const settings = { fetch, authProvider: usesOAuth ? savedSignIn(entry, options.place) : undefined };
  if (entry.type === "http") {
    return new StreamableHTTPClientTransport(url, { ...settings, onInsufficientScope: "throw" });
  }
  const transport = new SSEClientTransport(url, settings);
  // The session ends with its stream. The SDK would open another, on which no earlier request is ever answered.
  transport.onerror = (error) => error instanceof SseError && watch.lost("its stream of events ended");
  return transport;
}

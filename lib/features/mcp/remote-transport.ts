import {
  extractWWWAuthenticateParams,
  type FetchLike,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import * as v from "valibot";
import { MercuryError } from "../../protocol/errors.ts";
import { bashCommand } from "../../tools/shell/find-bash.ts";
import { fetchIn, USER_AGENT } from "../../workspace/fetch-in.ts";
import type { Env, Place } from "../../workspace/place.ts";
import { runProgram } from "../../workspace/processes.ts";
import type { RemoteEntry } from "./entry.ts";
import { type Challenge, savedSignIn } from "./oauth.ts";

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
export async function remoteTransport(entry: RemoteEntry, options: RemoteOptions): Promise<Transport> {
  if (!/^https?:/i.test(entry.url) || !URL.canParse(entry.url)) throw new MercuryError("its url is not a web address");
  const url = new URL(entry.url);
  const own = new Headers({
    ...entry.headers,
    ...entry.headersHelper ? await helperHeaders(entry.headersHelper, options) : {},
  });
  const usesOAuth = !own.has("authorization");
  const send = fetchIn(options.place.env);

  const fetch: FetchLike = async (address, init) => {
    const headers = new Headers({ ...USER_AGENT, ...Object.fromEntries(new Headers(init?.headers)) });
    if (new URL(address).origin === url.origin) own.forEach((value, name) => headers.set(name, value));
    const response = await send(address, { ...init, headers });
    if (response.status === 401 && usesOAuth) options.onChallenge(extractWWWAuthenticateParams(response));
    return response;
  };

  const settings = { fetch, authProvider: usesOAuth ? savedSignIn(entry, options.place) : undefined };
  return entry.type === "sse"
    ? new SSEClientTransport(url, settings)
    : new StreamableHTTPClientTransport(url, settings);
}

// Getting the bytes at an address, one judged step at a time.
import { Buffer } from "node:buffer";
import { get } from "node:http";
import { isIP } from "node:net";
import { MercuryError } from "../../protocol/errors.ts";
import { fetchIn, USER_AGENT } from "../../workspace/fetch-in.ts";
import type { Env } from "../../workspace/place.ts";
import { proxyFor } from "../../workspace/proxy.ts";
import { webAddress } from "./addresses-in.ts";
import type { Gate } from "./gate.ts";

const MAX_MEGABYTES = 20;
const MAX_REDIRECTS = 10;
const PATIENCE_SECONDS = 30;
const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = { ...USER_AGENT, accept: "text/markdown, text/html;q=0.9, */*;q=0.8" };

export interface Journey {
  env: Env;
  gate: Gate;
  signal: AbortSignal;
  /** The addresses of a host name. */
  resolve(host: string): Promise<string[]>;
}

export interface Download {
  /** Where the last redirect led. */
  url: URL;
  status: number;
  contentType: string;
  bytes: Uint8Array;
}

interface Answer {
  status: number;
  header(name: string): string | undefined;
  body: AsyncIterable<Uint8Array> | Uint8Array[];
}

export async function downloadPage(first: URL, journey: Journey): Promise<Download> {
  for (let url = first, hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const answer = await visit(url, journey);
    if (!(answer instanceof URL)) return answer;
    await journey.gate.passRedirect(url, answer);
    url = answer;
  }
  throw new MercuryError(`it redirects more than ${MAX_REDIRECTS} times`);
}

/** Makes one request, and gives what it holds or where it redirects. The clock starts when any ask is answered. */
async function visit(url: URL, journey: Journey): Promise<Download | URL> {
  const addresses = await judgedAddresses(url, journey);
  const done = new AbortController();
  const timeUp = AbortSignal.timeout(PATIENCE_SECONDS * 1000);
  try {
    const signal = AbortSignal.any([journey.signal, timeUp, done.signal]);
    const isPinned = addresses.length > 0 && url.protocol === "http:" && !proxyFor(url, journey.env);
    const { status, header, body } =
      await (isPinned ? getAt(addresses, url, signal) : getFrom(url, journey.env, signal));
    const location = REDIRECTS.includes(status) && header("location");
    if (location) return redirectTarget(location, url);
    return { url, status, contentType: header("content-type") ?? "", bytes: await bounded(body) };
  } catch (error) {
    throw timeUp.aborted ? new MercuryError(`it took more than ${PATIENCE_SECONDS} seconds`) : error;
  } finally {
    done.abort();
  }
}

function redirectTarget(location: string, from: URL): URL {
  try {
    return webAddress(location, from);
  } catch {
    throw new MercuryError("it redirects to an address that is not a plain http or https one");
  }
}

/** None for a host that is an address already, or a name that only the proxy knows. */
async function judgedAddresses(url: URL, { env, gate, resolve }: Journey): Promise<string[]> {
  if (isIP(url.hostname.replace(/^\[|\]$/g, ""))) return [];
  const addresses = await resolve(url.hostname).catch(() => []);
  if (addresses.length === 0 && !proxyFor(url, env)) throw new MercuryError(`no host is named ${url.hostname}`);
  for (const address of addresses) await gate.passResolved(url, address);
  return addresses;
}

async function getFrom(url: URL, env: Env, signal: AbortSignal): Promise<Answer> {
  const { status, headers, body } = await fetchIn(env)(url, { headers: HEADERS, redirect: "manual", signal });
  return { status, header: (name) => headers.get(name) ?? undefined, body: body ?? [] };
}

/**
 * Connects to the very addresses that were judged, since a name may resolve elsewhere when asked again. `fetch` cannot
 * do that. Over https it need not, because the other machine would lack the name's certificate.
 */
async function getAt([host, ...others]: string[], url: URL, signal: AbortSignal): Promise<Answer> {
  const options = { host, port: url.port || 80, path: url.pathname + url.search, agent: false, signal };
  try {
    return await new Promise((resolve, reject) =>
      get({ ...options, headers: { ...HEADERS, host: url.host, "accept-encoding": "identity" } }, (body) => {
        body.on("error", reject);
        resolve({ status: body.statusCode!, header: (name) => body.headers[name]?.toString(), body });
      }).on("error", reject)
    );
  } catch (error) {
    if (others.length === 0 || signal.aborted) throw error;
    return await getAt(others, url, signal);
  }
}

async function bounded(body: Answer["body"]): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_MEGABYTES * 2 ** 20) throw new MercuryError(`it is over ${MAX_MEGABYTES} MB; download it instead`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

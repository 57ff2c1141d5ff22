// Requests that take the route which an environment's proxy and certificate variables ask for.
import { runtime } from "#runtime";
import { readFileSync } from "node:fs";
import { codeOf, MercuryError, messageOf } from "../protocol/errors.ts";
import { VERSION } from "../protocol/version.ts";
import type { Env } from "./place.ts";
import { proxyFor } from "./proxy.ts";

export const USER_AGENT = { "user-agent": `mercury/${VERSION}` };

const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 10;

/** Any other header may hold a credential, and stays with the origin that it was meant for. */
const PUBLIC_HEADERS = ["accept", "accept-language", "range", "user-agent"];

const routes = new WeakMap<Env, Map<string, object>>();

const BAD_CERTIFICATE = /certificate|CERT_|UnknownIssuer|UNABLE_TO_VERIFY/i;

/** A server's certificate did not verify. The message names the remedy. */
export class CertificateError extends MercuryError {}

/** The innermost words of a network error, which are the ones that say what happened. */
export function rootCause(error: unknown): string {
  if (error instanceof Error && error.cause) return rootCause(error.cause);
  return messageOf(error) || (codeOf(error) ?? "no answer");
}

/**
 * Calls `send` with the options that make `fetch` reach an address. Reading the system's certificates takes longer than
 * the rest of a start, so they are added only for a server that the built-in ones do not vouch for.
 */
export async function sendTo(url: URL, env: Env, send: (route: object) => Promise<Response>): Promise<Response> {
  const known = routes.get(env) ?? new Map<string, object>();
  routes.set(env, known);
  const routeWith = (system?: string) => {
    const extra = url.protocol === "https:" ? [extraCertificatesOf(env), system].filter(Boolean).join("\n") : "";
    return runtime.transport({ url, proxy: proxyFor(url, env), extraCertificates: extra || undefined });
  };
  // A route holds its connections, and so is kept.
  if (!known.has(url.origin)) known.set(url.origin, await routeWith());
  try {
    return await send(known.get(url.origin)!);
  } catch (error) {
    if (!BAD_CERTIFICATE.test(rootCause(error))) throw error;
  }
  const { systemCertificates } = await import("./system-certificates.ts");
  const route = await routeWith(systemCertificates(env));
  known.set(url.origin, route);
  return send(route).catch((error) => {
    if (!BAD_CERTIFICATE.test(rootCause(error))) throw error;
    throw new CertificateError(
      `Cannot trust the certificate of ${url.host} (${rootCause(error)}): if a proxy or your company signs it, add `
        + "its root to the system's store or name that PEM file in NODE_EXTRA_CA_CERTS; else check the address and the clock",
    );
  });
}

/** The `fetch` beneath `http`, for libraries that ask for one. */
export function fetchIn(env: Env): (input: string | URL | Request, init?: RequestInit) => Promise<Response> {
  const send = (request: Request) =>
    sendTo(new URL(request.url), env, (route) => fetch(request.clone(), { ...route, redirect: "manual" }));

  return async (input, init) => {
    let request = new Request(input, init);
    if (request.redirect === "manual") return send(request);
    for (let hops = 0;; hops++) {
      const response = await send(request);
      const next = hops < MAX_REDIRECTS && request.redirect === "follow" && await redirected(request, response);
      if (!next) return response;
      await response.body?.cancel();
      request = next;
    }
  };
}

/** The request that a redirect asks for, if it is safe to make. */
async function redirected(request: Request, { status, headers }: Response): Promise<Request | undefined> {
  const location = REDIRECTS.includes(status) && headers.get("location");
  if (!location) return undefined;
  const [from, to] = [new URL(request.url), new URL(location, request.url)];
  if (to.protocol !== "https:" && to.protocol !== from.protocol) return undefined;
  const { method, signal } = request;
  const staysHome = to.origin === from.origin;
  if (method === "GET" || method === "HEAD") {
    const kept = [...request.headers].filter(([name]) => staysHome || PUBLIC_HEADERS.includes(name));
    return new Request(to, { method, signal, headers: kept });
  }
  if (!staysHome || status < 307) return undefined;
  return new Request(to, { method, signal, headers: request.headers, body: await request.arrayBuffer() });
}

function extraCertificatesOf({ NODE_EXTRA_CA_CERTS: file }: Env): string | undefined {
  try {
    return file ? readFileSync(file, "utf8") : undefined;
  } catch (error) {
    throw new MercuryError(`Cannot read the certificates in "${file}" (${messageOf(error)}): fix NODE_EXTRA_CA_CERTS`);
  }
}

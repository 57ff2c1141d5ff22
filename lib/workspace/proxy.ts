import { MercuryError } from "../protocol/errors.ts";
import { isLoopback } from "./loopback.ts";
import type { Env } from "./place.ts";

const IPV4 = /^\d+(?:\.\d+){3}$/;

const variable = (env: Env, name: string) => env[name.toLowerCase()] || env[name];

const bitsOf = (address: string) =>
  address.split(".").map((byte) => Number(byte).toString(2).padStart(8, "0")).join("");

/** An entry of NO_PROXY is `*`, a domain with its subdomains, an address, either with a port, or an IPv4 range. */
function exempts(entry: string, { hostname, port, protocol }: URL): boolean {
  const [network = "", length] = entry.split("/");
  if (length) return IPV4.test(hostname) && bitsOf(hostname).startsWith(bitsOf(network).slice(0, Number(length)));
  const domain = entry.replace(/^\*?\./, "");
  const hosts = [hostname, `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`];
  return entry === "*" || hostname === `[${entry}]` || hosts.some((host) => `.${host}`.endsWith(`.${domain}`));
}

/** The proxy that the environment names for an address. Loopback is never proxied. */
export function proxyFor(url: URL, env: Env): string | undefined {
  const name = [url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY", "ALL_PROXY"].find((key) =>
    variable(env, key)
  );
  if (!name || isLoopback(url.hostname)) return undefined;
  const exemptions = variable(env, "NO_PROXY")?.toLowerCase().match(/[^\s,]+/g) ?? [];
  if (exemptions.some((entry) => exempts(entry, url))) return undefined;
  const value = variable(env, name)!.trim();
  const proxy = value.includes("://") ? value : `http://${value}`;
  // `user:12/34@proxy` parses, as a host named user, and later errors would quote the password.
  const hasLooseSignIn = /:\/\/.*[/?#].*@/.test(proxy);
  if (/^https?:/i.test(proxy) && URL.canParse(proxy) && !hasLooseSignIn) return proxy;
  const shown = value.replace(/^(\w+:\/\/)?.*@/s, "$1");
  const escaping = hasLooseSignIn ? ", and write a / ? or # in its password as %2F %3F or %23" : "";
  throw new MercuryError(
    `Cannot use the proxy "${shown}": set ${name} to an address such as http://proxy:8080${escaping}`,
  );
}

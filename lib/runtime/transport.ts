// Each runtime's fetch has its own way to take a proxy and a certificate, and its own time limit to switch off.
import { runtime } from "#runtime";

/** How to reach one origin. */
interface Route {
  url: URL;
  /** Absent for a direct connection, whatever the process's own environment says. */
  proxy?: string;
  /** PEM certificates to trust beside the usual ones. */
  extraCertificates?: string;
}

async function trusted({ extraCertificates }: Route): Promise<{ ca: string[] } | undefined> {
  if (!extraCertificates) return undefined;
  const { rootCertificates } = await import("node:tls");
  return { ca: [...rootCertificates, extraCertificates] };
}

const TRANSPORTS = {
  async bun(route: Route) {
    const proxy = route.proxy ? { url: route.proxy, respectNoProxy: false } : false;
    return { proxy, tls: await trusted(route), timeout: false };
  },

  deno({ url, proxy, extraCertificates }: Route) {
    // Deno has no option for "no proxy". It reads the process's NO_PROXY, once, as a client is made.
    const before = Deno.env.get("NO_PROXY");
    Deno.env.set("NO_PROXY", proxy ? "" : url.hostname.replace(/[[\]]/g, ""));
    try {
      const caCerts = extraCertificates ? [extraCertificates] : [];
      return { client: Deno.createHttpClient({ proxy: proxy ? { url: proxy } : undefined, caCerts }) };
    } finally {
      if (before === undefined) Deno.env.delete("NO_PROXY");
      else Deno.env.set("NO_PROXY", before);
    }
  },

  async node(route: Route) {
    const { Agent, ProxyAgent } = await import("undici");
    const tls = await trusted(route);
    const patient = { headersTimeout: 0, bodyTimeout: 0 };
    if (!route.proxy) return { dispatcher: new Agent({ ...patient, connect: tls }) };
    return {
      dispatcher: new ProxyAgent({ ...patient, uri: route.proxy, proxyTunnel: false, requestTls: tls, proxyTls: tls }),
    };
  },
};

/** The options that make `fetch` take a route. They hold its connections, so keep them for the next request. */
export async function transport(route: Route): Promise<object> {
  return await TRANSPORTS[runtime.name](route);
}

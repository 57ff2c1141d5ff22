import type { FetchEffect } from "../../permissions/effects.ts";
import { MercuryError } from "../../protocol/errors.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { isLoopback } from "../../workspace/loopback.ts";

export async function fetchEffect(url: URL, toolEnv: Pick<ToolEnv, "childGroups">): Promise<FetchEffect> {
  const effect: FetchEffect = { kind: "fetch", url: url.href };
  if (!isLoopback(url.hostname)) return effect;
  const { isServedByChildren } = await import("../../workspace/listeners.ts");
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  return isServedByChildren(port, toolEnv.childGroups()) ? { ...effect, isOwnServer: true } : effect;
}

/** An address that WebFetch can follow, without its fragment. */
export function webAddress(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new MercuryError(`Cannot fetch "${text}": give a whole address that starts with https:// or http://`);
  }
  if (url.username || url.password) {
    throw new MercuryError(`Cannot fetch from ${url.host}: leave the name and password out of the address`);
  }
  url.hash = "";
  return url;
}

/** The addresses that a WebFetch call names, each once. */
export function addressesIn({ url, urls = [] }: { url?: string; urls?: string[] }): URL[] {
  const given = [...new Set([url ?? "", ...urls])].filter(Boolean);
  if (given.length === 0) throw new MercuryError("Cannot fetch: give url or urls");
  return given.map((text) => webAddress(text));
}

import { fileURLToPath, pathToFileURL } from "node:url";
import { hostOf, isPrivateHost } from "../../permissions/addresses.ts";
import type { Effect } from "../../permissions/effects.ts";
import { MercuryError } from "../../protocol/errors.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { fetchEffect, webAddress } from "../web/addresses-in.ts";

const HOST_AND_PORT = /^(localhost|[\w.-]+:\d+|\[[\da-f:]+\](:\d+)?)([/?#]|$)/i;
/** One letter ahead of a colon is a drive. */
const SCHEME = /^[a-z][\w+.-]+:/i;

/** The page that a call names: an address, with or without its scheme, or a file. */
export function destinationOf(text: string, { place }: Pick<ToolEnv, "place">): URL {
  const address = HOST_AND_PORT.test(text) ? `http://${text}` : text;
  if (/^https?:/i.test(address)) return Object.assign(webAddress(address), { hash: new URL(address).hash });
  if (/^file:/i.test(text)) return new URL(text);
  if (SCHEME.test(text)) {
    throw new MercuryError(`Cannot open "${text}": give an http or https address, or a file's path`);
  }
  const [, path = "", rest = ""] = /^(.+?\.x?html?)([?#].*)$/i.exec(text) ?? ["", text];
  return new URL(pathToFileURL(absolutePath(path, place)).href + rest);
}

const readEffect = (url: URL): Effect => ({ kind: "read", path: fileURLToPath(url), reach: "file" });

export const openEffect = async (url: URL, toolEnv: ToolEnv): Promise<Effect> =>
  url.protocol === "file:" ? readEffect(url) : await fetchEffect(url, toolEnv);

/** Using a page that is being built needs no approval of its own. Using somebody else's site may. */
export function useEffect(url: URL): Effect {
  const host = hostOf(url.href);
  return { kind: "use", subject: host ?? "file", harmless: !host || isPrivateHost(host) };
}

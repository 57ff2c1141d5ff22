// Finds the model servers that are running now.
import { UsageError } from "../../protocol/errors.ts";
import type { Env, Place } from "../../workspace/place.ts";
import type { Account } from "../accounts/account.ts";
import { checkedAddress } from "../accounts/address.ts";
import { askAccount } from "../accounts/ask-account.ts";
import { credentialOf } from "../accounts/credential.ts";
import { unlessItFails } from "../ask-service.ts";
import { LOCAL_KEY_VARIABLE } from "../families.ts";
import type { Family, ProviderContext, ServerKindName } from "../family.ts";
import { isDisabled } from "../known-families.ts";
import type { AskServer, ServedModel } from "./server-kind.ts";
import { SERVER_KINDS } from "./server-kinds.ts";

const PROBE_TIMEOUT_MS = 900;
const KINDS = Object.keys(SERVER_KINDS) as ServerKindName[];

interface LocalServer {
  account: Account;
  models: ServedModel[];
}

/** An address, and the kinds of server that it may turn out to be. */
interface Target {
  root: string;
  kinds: ServerKindName[];
}

/** A server's address without the `/v1` under which it chats. */
export const rootOf = (address: string) => address.replace(/\/v1$/, "");

export function askerOf(account: Account, place: Place, timeoutMs?: number): AskServer {
  return (path, options) => askAccount(account, rootOf(account.baseUrl) + path, place, { timeoutMs, ...options });
}

function parseTarget(entry: string): Target {
  const [, name, address = ""] = /^(\w+)=(.*)$/.exec(entry.trim()) ?? [];
  const kind = KINDS.find((kind) => kind === name);
  if (kind) return { root: rootOf(checkedAddress(address, "MERCURY_LOCAL_PROBE_TARGETS")), kinds: [kind] };
  throw new UsageError(
    `Cannot use "${entry}" from MERCURY_LOCAL_PROBE_TARGETS: write none, or kind=url with a kind of ${
      KINDS.join(", ")
    }`,
  );
}

export function probeTargets({ MERCURY_LOCAL_PROBE_TARGETS: listed, MERCURY_LOCAL_BASE_URL: added }: Env): Target[] {
  const first = added ? [{ root: rootOf(checkedAddress(added, "MERCURY_LOCAL_BASE_URL")), kinds: KINDS }] : [];
  if (listed?.trim() === "none") return first;
  const others = listed
    ? listed.split(",").filter((entry) => entry.trim()).map(parseTarget)
    : KINDS.map((kind) => ({ root: `http://127.0.0.1:${SERVER_KINDS[kind].port}`, kinds: [kind] }));
  return [...first, ...others.filter(({ root }) => root !== first[0]?.root)];
}

async function probe(root: string, server: ServerKindName, context: ProviderContext): Promise<LocalServer | undefined> {
  const { label, list } = SERVER_KINDS[server];
  const baseUrl = `${root}/v1`;
  const family: Family = {
    id: "local",
    label,
    keyVariables: [LOCAL_KEY_VARIABLE],
    keyOptional: true,
    baseUrl,
    wire: "chat",
    server,
  };
  const account = { family, baseUrl, credential: credentialOf(family, context) };
  const models = await unlessItFails(list(askerOf(account, context.place, PROBE_TIMEOUT_MS)));
  return models && { account, models };
}

/** Asks every target at once. One that does not answer within a second, or not as a model server, is left out. */
export async function discoverServers(context: ProviderContext): Promise<LocalServer[]> {
  if (isDisabled({ id: "local" }, context)) return [];
  const identify = async ({ root, kinds }: Target) =>
    (await Promise.all(kinds.map((kind) => probe(root, kind, context)))).find(Boolean) ?? [];
  return (await Promise.all(probeTargets(context.place.env).map(identify))).flat();
}

import { UsageError } from "../../protocol/errors.ts";
import type { Env } from "../../workspace/place.ts";
import type { Family, ProviderContext } from "../family.ts";
import { shownAddress } from "../url-at.ts";
import type { Account, Credential } from "./account.ts";
import { keyAddresses } from "./records.ts";

/** An address that a user gave in `origin`, without its trailing slashes. */
export function checkedAddress(address: string, origin: string): string {
  const url = address.trim().replace(/\/+$/, "");
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return url;
  throw new UsageError(
    `Cannot use "${shownAddress(address)}" from ${origin}: give an address that begins with http:// or https://`,
  );
}

/** The address that the environment puts in place of a family's own. */
export function overriddenAddress({ baseVariable }: Family, env: Env): string | undefined {
  const address = baseVariable && env[baseVariable];
  return address ? checkedAddress(address, baseVariable) : undefined;
}

/** Finds where a credential works. A provider with several addresses is asked once, and the answer is remembered. */
export async function accountOf(
  family: Family,
  credential: Credential | undefined,
  context: ProviderContext,
): Promise<Account> {
  const { place } = context;
  const at = (baseUrl: string): Account => ({ family, baseUrl, credential });
  const override = overriddenAddress(family, place.env);
  if (override) return at(override);
  if (!credential || !(family.regions || family.addressesFor)) return at(family.baseUrl);

  const candidates = family.addressesFor?.(await credential.secret(false), place.env);
  if (candidates?.[0] && candidates.length === 1) return at(candidates[0]);
  const remembered = keyAddresses(place).read()[family.id];
  if (remembered?.source === credential.source) return at(remembered.baseUrl);
  if (!candidates) return at(family.baseUrl);

  const { checkKey } = await import("./check-key.ts");
  const { account, failure } = await checkKey(candidates.map(at), place);
  if (!failure) await keyAddresses(place).set(family.id, { source: credential.source, baseUrl: account.baseUrl });
  return account;
}

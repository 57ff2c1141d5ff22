// What the three clouds have in common.
import { UsageError } from "../../protocol/errors.ts";
import type { Env } from "../../workspace/place.ts";
import type { Account } from "../accounts/account.ts";
import type { Endpoint } from "../endpoint.ts";
import type { Family, ProviderContext } from "../family.ts";
import { ProviderError } from "../provider-error.ts";
import type { AdaptedEndpoint } from "../wires/codec.ts";

/** Gives an endpoint a cloud's address, sign-in and form of request. An address that is there already is the user's. */
export type Cloud = (endpoint: Endpoint, account: Account, context: ProviderContext) => Promise<AdaptedEndpoint>;

/** The first of some variables that is set. Its value goes into an address, so it may hold nothing that would end one. */
export function nameIn(env: Env, ...variables: string[]): string | undefined {
  const variable = variables.find((name) => env[name]?.trim());
  const value = variable && env[variable]!.trim();
  if (!value || /^[\w-]+$/.test(value)) return value;
  throw new UsageError(`Cannot use ${variable}="${value}": give a name of letters, digits and hyphens`);
}

const NO_NETWORK =
  /ENOTFOUND|EAI_AGAIN|ECONN|ENETUNREACH|ETIMEDOUT|fetch failed|unable to connect|timed out|due to timeout/i;

export const notSignedIn = ({ label, cloud }: Family, why: string) =>
  new ProviderError(
    `Cannot sign in to ${label}: ${why.split("\n")[0]!.replace(/\.$/, "")}. ${cloud?.remedy}`,
    "auth",
    NO_NETWORK.test(why) ? "unreachable" : "refused",
  );

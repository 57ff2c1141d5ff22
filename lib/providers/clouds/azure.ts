// Azure: a resource's deployments, through its OpenAI v1 address or, for Claude, its Anthropic one.
import { MercuryError } from "../../protocol/errors.ts";
import type { Env } from "../../workspace/place.ts";
import { checkedAddress } from "../accounts/address.ts";
import { keyFrom } from "../accounts/key-command.ts";
import type { Endpoint } from "../endpoint.ts";
import { type Cloud, nameIn, notSignedIn } from "./cloud.ts";

const TOKEN_COMMAND =
  "az account get-access-token --resource https://cognitiveservices.azure.com --query accessToken --output tsv";

/** The portal shows a resource's address with several endings, and any of them will do. */
function resourceIn(env: Env): string {
  const variable = ["AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_BASE_URL"].find((name) => env[name]);
  if (variable) {
    return checkedAddress(env[variable]!, variable).replace(/\/(openai|anthropic|api\/projects)([/?].*)?$/, "");
  }
  const name = nameIn(env, "AZURE_OPENAI_RESOURCE_NAME");
  if (name) return `https://${name}.openai.azure.com`;
  throw new MercuryError("Cannot use Azure without an address: set AZURE_OPENAI_ENDPOINT to your resource's", "auth");
}

export const azure: Cloud = (endpoint, { family, credential }, { place }) => {
  const openai = endpoint.baseUrl || `${resourceIn(place.env)}/openai/v1`;
  const anthropic = openai.replace(/\/openai\/v1$/, "/anthropic").replace(
    ".openai.azure.com",
    ".services.ai.azure.com",
  );
  const failure = (why: string) => notSignedIn(family, `there is no key, and az ${why}`);
  const fromCli: Endpoint["headers"] = async (_sessionId, renew) => (
    { authorization: `Bearer ${await keyFrom(TOKEN_COMMAND, failure, place, renew)}` }
  );
  return Promise.resolve({
    ...endpoint,
    baseUrl: endpoint.wire === "messages" ? anthropic : openai,
    headers: credential ? endpoint.headers : fromCli,
  });
};

// Signs requests with whatever AWS's own credential chain finds: variables, profiles, SSO, a container or an instance.
import { defaultProvider } from "@aws-sdk/credential-provider-node";
import { Sha256 } from "@smithy/core/checksum";
import { buildQueryString, type HttpRequest, HttpResponse } from "@smithy/core/protocols";
import { SignatureV4 } from "@smithy/signature-v4";
import { messageOf } from "../../protocol/errors.ts";
import { fetchIn } from "../../workspace/fetch-in.ts";
import type { Env } from "../../workspace/place.ts";
import type { Endpoint } from "../endpoint.ts";
import type { Family } from "../family.ts";
import { notSignedIn } from "./cloud.ts";

const LOOKUP_TIMEOUT_MS = 30_000;

/** Makes the chain's calls to SSO and STS, so that they take the same proxy and certificates as the model's. */
function requestHandlerIn(env: Env) {
  const send = fetchIn(env);
  return {
    async handle({ protocol, hostname, port, path, query, method, headers, body }: HttpRequest) {
      const url = new URL(`${protocol}//${hostname}${port ? `:${port}` : ""}${path}`);
      url.search = buildQueryString(query);
      const { host: _, "content-length": __, ...sent } = headers;
      const signal = AbortSignal.timeout(LOOKUP_TIMEOUT_MS);
      const answer = await send(url, { method, headers: sent, body, signal, redirect: "manual" });
      const response = new HttpResponse({
        statusCode: answer.status,
        headers: Object.fromEntries(answer.headers),
        body: new Uint8Array(await answer.arrayBuffer()),
      });
      return { response };
    },
  };
}

export function awsSigning(family: Family, region: string, env: Env): Pick<Endpoint, "headers" | "sign"> {
  const requestHandler = requestHandlerIn(env);
  const findChain = () =>
    defaultProvider({
      profile: env.AWS_PROFILE,
      ignoreCache: true,
      clientConfig: { requestHandler },
      // Here the model's region is only a fallback. In `clientConfig` it would outrank a profile's `sso_region`.
      parentClientConfig: { region, requestHandler },
    });
  const forProfile = env.AWS_PROFILE ? `for the profile "${env.AWS_PROFILE}": ` : "";
  let chain = findChain();
  const credentials = () =>
    chain().catch((error) => Promise.reject(notSignedIn(family, forProfile + messageOf(error))));
  const signer = new SignatureV4({ service: "bedrock", region, credentials, sha256: Sha256 });
  return {
    async headers(_sessionId, renew): Promise<Record<string, string>> {
      if (renew) chain = findChain();
      // AWS quotes this header when it refuses a signature, and what is returned here is masked in errors.
      const { sessionToken } = await credentials();
      return sessionToken ? { "x-amz-security-token": sessionToken } : {};
    },
    async sign({ protocol, host, hostname, pathname: path }, headers, body) {
      const signed = await signer.sign({
        method: "POST",
        protocol,
        hostname,
        path,
        headers: { ...headers, host },
        body,
      });
      const { host: _, ...sent } = signed.headers;
      return sent;
    },
  };
}

// Signs requests with whatever AWS's own credential chain finds: variables, profiles, SSO, a container or an instance.
import { defaultProvider } from "@aws-sdk/credential-provider-node";
import { Sha256 } from "@smithy/core/checksum";
import { SignatureV4 } from "@smithy/signature-v4";
import { messageOf } from "../../protocol/errors.ts";
import type { Env } from "../../workspace/place.ts";
import type { Endpoint } from "../endpoint.ts";
import type { Family } from "../family.ts";
import { notSignedIn } from "./cloud.ts";

export function awsSigning(family: Family, region: string, env: Env): Pick<Endpoint, "headers" | "sign"> {
  const findChain = () => defaultProvider({ profile: env.AWS_PROFILE, ignoreCache: true, clientConfig: { region } });
  let chain = findChain();
  const credentials = () => chain().catch((error) => Promise.reject(notSignedIn(family, messageOf(error))));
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

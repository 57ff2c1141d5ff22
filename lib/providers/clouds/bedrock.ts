// Amazon Bedrock: Claude on its own wire, and every other model on Converse.
import { parseKnownFiles } from "@smithy/core/config";
import type { Env } from "../../workspace/place.ts";
import type { Codec } from "../wires/codec.ts";
import { awsEvents } from "./aws-events.ts";
import { type Cloud, nameIn } from "./cloud.ts";

async function regionFor(wireId: string, env: Env): Promise<string> {
  const stated = /^arn:[\w-]+:bedrock:([\w-]+):/.exec(wireId)?.[1] ?? nameIn(env, "AWS_REGION", "AWS_DEFAULT_REGION");
  if (stated) return stated;
  const { region } = (await parseKnownFiles({}))[env.AWS_PROFILE || "default"] ?? {};
  return nameIn({ region }, "region") ?? "us-east-1";
}

export const bedrock: Cloud = async (endpoint, { family, credential }, { place: { env } }) => {
  const region = await regionFor(endpoint.wireId, env);
  const model = `/model/${encodeURIComponent(endpoint.wireId)}`;
  const invoking = (codec: Codec): Codec => ({
    ...codec,
    path: `${model}/invoke-with-response-stream`,
    headers: undefined,
    body: (preamble) => (
      { anthropic_version: "bedrock-2023-05-31", ...codec.body(preamble), model: undefined, stream: undefined }
    ),
  });
  return {
    ...endpoint,
    ...(!credential && (await import("./aws-signing.ts")).awsSigning(family, region, env)),
    baseUrl: endpoint.baseUrl || `https://bedrock-runtime.${region}.amazonaws.com`,
    adapt: (codec) => ({ ...(endpoint.wire === "messages" ? invoking(codec) : codec), unwrap: awsEvents }),
  };
};

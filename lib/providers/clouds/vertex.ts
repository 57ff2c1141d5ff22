// Vertex AI: Claude and Gemini, each on its own wire under a project's path.
import { MercuryError } from "../../protocol/errors.ts";
import type { Codec } from "../wires/codec.ts";
import { type Cloud, nameIn } from "./cloud.ts";

function hostFor(location: string): string {
  if (location === "global") return "aiplatform.googleapis.com";
  return /^(us|eu)$/.test(location)
    ? `aiplatform.${location}.rep.googleapis.com`
    : `${location}-aiplatform.googleapis.com`;
}

export const vertex: Cloud = async (endpoint, { family, credential }, { place: { env } }) => {
  const location = nameIn(env, "GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION") ?? "global";
  const signIn = credential ? undefined : await (await import("./google-sign-in.ts")).googleSignIn(family, env);
  const project = env.GOOGLE_CLOUD_PROJECT || env.ANTHROPIC_VERTEX_PROJECT_ID || env.GCLOUD_PROJECT || signIn?.project;
  if (!project) throw new MercuryError("Cannot use Vertex AI without a project: set GOOGLE_CLOUD_PROJECT", "auth");

  const publishers = `/projects/${encodeURIComponent(project)}/locations/${location}/publishers`;
  const forClaude = (codec: Codec): Codec => ({
    ...codec,
    path: `${publishers}/anthropic/models/${encodeURIComponent(endpoint.wireId).replace("%40", "@")}:streamRawPredict`,
    headers: undefined,
    body: (preamble) => ({ anthropic_version: "vertex-2023-10-16", ...codec.body(preamble), model: undefined }),
  });
  const forGemini = (codec: Codec): Codec => ({ ...codec, path: `${publishers}/google${codec.path}` });
  return {
    ...endpoint,
    headers: signIn?.headers ?? endpoint.headers,
    baseUrl: endpoint.baseUrl || `https://${hostFor(location)}/v1`,
    adapt: endpoint.wire === "messages" ? forClaude : forGemini,
  };
};

// Other ways to the families' models: the clouds that companies buy them through, and Kimi's subscription.
import type { Family } from "./family.ts";
import { claudeTraits, geminiTraits, gptTraits, hostedTraits, nativeTraits } from "./model-traits.ts";

/** `claude-opus-5-6` for `global.anthropic.claude-opus-5-6-v1:0`, or for an ARN that ends in it. */
const claudeIn = (id: string) => /claude-.*/i.exec(id)?.[0].toLowerCase();

export const ROUTES: readonly Family[] = [
  {
    id: "bedrock",
    label: "Amazon Bedrock",
    keyVariables: ["AWS_BEARER_TOKEN_BEDROCK"],
    baseUrl: "",
    baseVariable: "MERCURY_BEDROCK_API_BASE",
    wire: "converse",
    lines: [{ picks: [/^global\.anthropic\.claude-opus-[\d-]+$/] }],
    traits: (id) => (claudeIn(id) ? { ...claudeTraits(claudeIn(id)!), wire: "messages" } : hostedTraits(id)),
    catalogue: "bedrock",
    cloud: {
      name: "bedrock",
      signIn: "AWS credentials",
      signs: ["AWS_ACCESS_KEY_ID", "AWS_PROFILE", "AWS_WEB_IDENTITY_TOKEN_FILE", ".aws/credentials", ".aws/config"],
      remedy: "Sign in to AWS, as with aws sso login, or set AWS_BEARER_TOKEN_BEDROCK",
    },
  },
  {
    id: "vertex",
    label: "Vertex AI",
    keyVariables: ["MERCURY_VERTEX_ACCESS_TOKEN"],
    baseUrl: "",
    baseVariable: "MERCURY_VERTEX_API_BASE",
    wire: "gemini",
    lines: [{ picks: [/^gemini-[\d.]+-flash$/] }],
    traits: (id) => (claudeIn(id) ? { ...claudeTraits(id), wire: "messages" } : geminiTraits(id)),
    catalogue: "vertex",
    cloud: {
      name: "vertex",
      signIn: "application default credentials",
      signs: [
        "GOOGLE_APPLICATION_CREDENTIALS",
        ".config/gcloud/application_default_credentials.json",
        "AppData/Roaming/gcloud/application_default_credentials.json",
      ],
      remedy: "Run gcloud auth application-default login, or set GOOGLE_APPLICATION_CREDENTIALS",
    },
  },
  {
    id: "azure",
    label: "Azure",
    keyVariables: ["AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"],
    baseUrl: "",
    baseVariable: "MERCURY_AZURE_API_BASE",
    wire: "responses",
    // A deployment can have any name, and one that names no other maker is taken to be OpenAI's.
    traits(id) {
      if (/claude|deepseek|kimi|llama|mistral|qwen|glm|gpt-oss/i.test(id)) return nativeTraits(claudeIn(id) ?? id);
      return gptTraits(/gpt-.*/i.exec(id)?.[0] ?? id);
    },
    catalogue: "azure",
    cloud: {
      name: "azure",
      signIn: "Azure CLI",
      signs: [".azure/azureProfile.json"],
      remedy: "Run az login, or set AZURE_OPENAI_API_KEY",
    },
  },
  {
    id: "kimi-coding",
    label: "Kimi for Coding",
    keyVariables: ["KIMI_API_KEY"],
    baseUrl: "https://api.kimi.com/coding/v1",
    baseVariable: "MERCURY_KIMI_CODING_API_BASE",
    wire: "chat",
    quirks: { replayReasoning: "reasoning_content" },
    lines: [{ picks: [/^kimi-for-coding$/] }],
    traits: () => ({ reasoning: "adaptive", images: true }),
    catalogue: "kimi-coding",
  },
];

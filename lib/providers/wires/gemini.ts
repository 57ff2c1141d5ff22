import type * as Google from "@google/genai";
import { type Block, type Part, textOf, type ToolMessage } from "../../protocol/messages.ts";
import type { Effort } from "../../protocol/modes.ts";
import type { Endpoint } from "../endpoint.ts";
import { type Codec, snappedEffort, THINKING_BUDGETS } from "./codec.ts";
import type { Draft } from "./draft.ts";
import { Fault, oddStop } from "./fault.ts";

/** The SDK types the parts of a request, but not the whole as it goes on the wire. */
interface Body {
  generationConfig: Google.GenerationConfig;
  systemInstruction?: Google.Content;
  tools?: Google.Tool[];
  contents: Google.Content[];
}

/** Google's stand-in for the signature of a call that the model did not make in this conversation. */
const UNSIGNED = "skip_thought_signature_validator";

const REFUSED = /SAFETY|RECITATION|PROHIBITED|BLOCKLIST|SPII|LANGUAGE|MODEL_ARMOR|ESCALATION/;

function thinkingConfig(endpoint: Endpoint, wanted?: Effort): Google.ThinkingConfig | undefined {
  if (endpoint.reasoning === "off") return undefined;
  const effort = snappedEffort(endpoint, wanted);
  if (endpoint.wireId.startsWith("gemini-2")) {
    return { includeThoughts: true, thinkingBudget: wanted && THINKING_BUDGETS[wanted] };
  }
  return { includeThoughts: true, thinkingLevel: effort?.toUpperCase() as Google.ThinkingLevel | undefined };
}

const encodePart = (part: Part): Google.Part =>
  part.type === "text" ? { text: part.text } : { inlineData: { mimeType: part.media_type, data: part.data } };

function encodeBlocks(blocks: Block[]): Google.Part[] {
  const firstCall = blocks.find((block) => block.type === "tool_call");
  return blocks.flatMap((block): Google.Part[] => {
    const thoughtSignature = block.opaque?.thoughtSignature as string | undefined;
    if (block.type === "text") return [{ text: block.text, thoughtSignature }];
    if (block.type === "reasoning") {
      return thoughtSignature ? [{ text: block.text, thought: true, thoughtSignature }] : [];
    }
    const functionCall = { id: block.id, name: block.name, args: block.input };
    return [{ functionCall, thoughtSignature: thoughtSignature ?? (block === firstCall ? UNSIGNED : undefined) }];
  });
}

const encodeResult = ({ callId, tool, content, isError }: ToolMessage): Google.Part => ({
  functionResponse: { id: callId, name: tool, response: { [isError ? "error" : "output"]: textOf(content) } },
});

function readPart(draft: Draft, { text = "", thought, functionCall: call, thoughtSignature }: Google.Part): void {
  if (call) draft.call(call.id, call.name ?? "", JSON.stringify(call.args ?? {}));
  else if (thought) draft.reasoning(text);
  else draft.text(text);
  // The signature of a text comes last, on a part with no text of its own.
  if (thoughtSignature && draft.last) draft.last.opaque ??= { thoughtSignature };
}

function count(draft: Draft, counts: Google.GenerateContentResponseUsageMetadata): void {
  const { promptTokenCount = 0, cachedContentTokenCount = 0, candidatesTokenCount = 0, thoughtsTokenCount = 0 } =
    counts;
  draft.usage = {
    input_tokens: promptTokenCount,
    cached_input_tokens: cachedContentTokenCount,
    cache_write_input_tokens: 0,
    output_tokens: candidatesTokenCount + thoughtsTokenCount,
    ...(thoughtsTokenCount > 0 && { reasoning_output_tokens: thoughtsTokenCount }),
  };
}

function readEvent(draft: Draft, { candidates, usageMetadata, promptFeedback }: Google.GenerateContentResponse): void {
  const { content, finishReason, finishMessage } = candidates?.[0] ?? {};
  for (const part of content?.parts ?? []) readPart(draft, part);
  if (usageMetadata) count(draft, usageMetadata);
  if (promptFeedback?.blockReason) {
    draft.stop = "refusal";
    draft.refusal = promptFeedback.blockReasonMessage ?? promptFeedback.blockReason;
  }
  if (!finishReason || finishReason === "FINISH_REASON_UNSPECIFIED") return;
  if (/^(STOP|FUNCTION_CALL)$/.test(finishReason)) draft.stop = "end_turn";
  else if (finishReason === "MAX_TOKENS" || finishReason === "CONTINUATION") draft.stop = "max_tokens";
  else if (finishReason === "PUP_LIMITED_DISABLED") {
    throw new Fault("forbidden", finishMessage ?? "the account is limited or disabled under the Prohibited Use Policy");
  } else if (REFUSED.test(finishReason)) {
    draft.stop = "refusal";
    draft.refusal = finishMessage ?? finishReason;
  } else throw oddStop(finishReason, finishMessage);
}

/** Gemini. */
export function gemini(endpoint: Endpoint): Codec<Google.GenerateContentResponse> {
  return {
    path: `/models/${encodeURIComponent(endpoint.wireId)}:streamGenerateContent?alt=sse`,
    framing: "events",
    validCallId: /^[\w-]{1,64}$/,

    body({ system, tools, effort }): Body {
      const functionDeclarations = tools.map(({ name, description, schema }) => (
        { name, description, parametersJsonSchema: schema }
      ));
      return {
        generationConfig: {
          maxOutputTokens: endpoint.maxOutputTokens,
          thinkingConfig: thinkingConfig(endpoint, effort),
        },
        systemInstruction: system ? { parts: [{ text: system }] } : undefined,
        tools: tools.length > 0 ? [{ functionDeclarations }] : undefined,
        contents: [],
      };
    },
    forbidTools: { toolConfig: { functionCallingConfig: { mode: "NONE" } } },
    user: (parts): Google.Content[] => [{ role: "user", parts: parts.map(encodePart) }],
    assistant: (blocks): Google.Content[] => [{ role: "model", parts: encodeBlocks(blocks) }],
    results: (results): Google.Content[] => [{ role: "user", parts: results.map(encodeResult) }],
    reader: (draft) => (event) => readEvent(draft, event),
  };
}

import type * as Aws from "@aws-sdk/client-bedrock-runtime";
import { type Block, type Part, textOf, type ToolMessage } from "../../protocol/messages.ts";
import type { Stop } from "../../protocol/rows.ts";
import type { Endpoint } from "../endpoint.ts";
import { type Codec, snappedEffort } from "./codec.ts";
import type { Draft, OpenBlock } from "./draft.ts";
import { oddStop } from "./fault.ts";

const STOPS: Partial<Record<Aws.StopReason, Stop>> = {
  end_turn: "end_turn",
  tool_use: "end_turn",
  stop_sequence: "stop_sequence",
  max_tokens: "max_tokens",
  model_context_window_exceeded: "max_tokens",
  content_filtered: "refusal",
  guardrail_intervened: "refusal",
};

const encodePart = (part: Part) =>
  part.type === "text"
    ? { text: part.text }
    : { image: { format: part.media_type.replace("image/", ""), source: { bytes: part.data } } };

function encodeBlock(block: Block, { without }: Endpoint): object[] {
  if (block.type === "text") return [{ text: block.text }];
  if (block.type === "tool_call") return [{ toolUse: { toolUseId: block.id, name: block.name, input: block.input } }];
  const { signature, redactedContent } = block.opaque ?? {};
  if (!block.opaque || without?.includes("replayed_reasoning")) return [];
  return [{
    reasoningContent: redactedContent ? { redactedContent } : { reasoningText: { text: block.text, signature } },
  }];
}

const encodeResult = ({ callId, content }: ToolMessage) => (
  { toolResult: { toolUseId: callId, content: [{ text: textOf(content) }] } }
);

function reader(draft: Draft) {
  const calls = new Map<number | undefined, OpenBlock>();

  function onDelta({ contentBlockIndex, delta }: Aws.ContentBlockDeltaEvent): void {
    if (delta?.text) draft.text(delta.text);
    if (delta?.toolUse) draft.append(calls.get(contentBlockIndex)!, delta.toolUse.input ?? "");
    if (!delta?.reasoningContent) return;
    const { text, ...sealed } = delta.reasoningContent;
    const block = draft.reasoning(text);
    block.opaque = { ...block.opaque, ...sealed };
  }

  return (
    { contentBlockStart, contentBlockDelta, contentBlockStop, messageStop, metadata }: Aws.ConverseStreamOutput,
  ) => {
    const call = contentBlockStart?.start?.toolUse;
    if (call) calls.set(contentBlockStart.contentBlockIndex, draft.call(call.toolUseId, call.name ?? ""));
    if (contentBlockDelta) onDelta(contentBlockDelta);
    if (contentBlockStop) draft.divide();
    if (messageStop?.stopReason) {
      draft.stop = STOPS[messageStop.stopReason];
      if (!draft.stop) throw oddStop(messageStop.stopReason);
    }
    if (!metadata?.usage) return;
    const { inputTokens = 0, outputTokens = 0, cacheReadInputTokens = 0, cacheWriteInputTokens = 0 } = metadata.usage;
    draft.usage = {
      input_tokens: inputTokens + cacheReadInputTokens + cacheWriteInputTokens,
      cached_input_tokens: cacheReadInputTokens,
      cache_write_input_tokens: cacheWriteInputTokens,
      output_tokens: outputTokens,
    };
  };
}

/** Bedrock's Converse, which all its models speak. */
export function converse(endpoint: Endpoint): Codec<Aws.ConverseStreamOutput> {
  return {
    path: `/model/${encodeURIComponent(endpoint.wireId)}/converse-stream`,
    framing: "events",
    validCallId: /^[\w-]{1,64}$/,

    body({ system, tools, effort: wanted }) {
      const effort = snappedEffort(endpoint, wanted);
      const specs = tools.map(({ name, description, schema }) => (
        { toolSpec: { name, description, inputSchema: { json: schema } } }
      ));
      return {
        inferenceConfig: { maxTokens: endpoint.maxOutputTokens ?? endpoint.usualCap },
        additionalModelRequestFields: effort
          && (/gpt-\d/.test(endpoint.wireId) ? { reasoning: { effort } } : { reasoning_effort: effort }),
        toolConfig: specs.length > 0 ? { tools: specs } : undefined,
        system: system ? [{ text: system }] : undefined,
        messages: [],
      };
    },
    user(parts, after) {
      const message = { role: "user", content: parts.map(encodePart) };
      // Some of its models refuse words and results in one turn.
      return after === "tool" ? [{ role: "assistant", content: [{ text: "Noted." }] }, message] : [message];
    },
    assistant: (blocks) => [{ role: "assistant", content: blocks.flatMap((block) => encodeBlock(block, endpoint)) }],
    results: (results) => [{ role: "user", content: results.map(encodeResult) }],
    reader,
  };
}

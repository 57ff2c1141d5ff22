import { type Block, type JsonObject, textOf } from "../../protocol/messages.ts";
import type { Endpoint } from "../endpoint.ts";
import { functionTools } from "./chat.ts";
import { type Codec, joined, snappedEffort, unlessEmpty } from "./codec.ts";
import type { Draft } from "./draft.ts";
import { oddStop } from "./fault.ts";

interface OllamaMessage {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
  thinking?: string;
  images?: string[];
  tool_calls?: { id?: string; function: { name: string; arguments?: JsonObject } }[];
  tool_name?: string;
  tool_call_id?: string;
}

interface Line {
  message?: Partial<OllamaMessage>;
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
}

function encodeAssistant(blocks: Block[]): OllamaMessage {
  const calls = blocks.filter((block) => block.type === "tool_call");
  return {
    role: "assistant",
    content: joined(blocks, "text"),
    thinking: joined(blocks, "reasoning") || undefined,
    tool_calls: unlessEmpty(calls.map(({ id, name, input }) => ({ id, function: { name, arguments: input } }))),
  };
}

function readLine(draft: Draft, { message, done, done_reason, prompt_eval_count = 0, eval_count = 0 }: Line): void {
  if (message?.thinking) draft.reasoning(message.thinking);
  if (message?.content) draft.text(message.content);
  for (const { id, function: call } of message?.tool_calls ?? []) {
    draft.call(id, call.name, JSON.stringify(call.arguments ?? {}));
  }
  if (!done) return;
  draft.usage = { ...draft.usage, input_tokens: prompt_eval_count, output_tokens: eval_count };
  if (done_reason && !["stop", "length"].includes(done_reason)) throw oddStop(done_reason);
  draft.stop = done_reason === "length" ? "max_tokens" : "end_turn";
}

/** Ollama's own chat: unlike its chat completions, it can be told the window's size and not to truncate. */
export function ollama(endpoint: Endpoint): Codec<Line> {
  const { quirks } = endpoint;
  return {
    path: "/api/chat",
    framing: "lines",
    validCallId: /./,

    body({ system, tools, effort, sessionId }) {
      const { options, ...fields } = quirks.body?.(sessionId) ?? {};
      return {
        model: endpoint.wireId,
        stream: true,
        truncate: false,
        shift: false,
        think: endpoint.reasoning === "off" ? undefined : snappedEffort(endpoint, effort) ?? true,
        options: {
          num_predict: endpoint.maxOutputTokens,
          // Ollama's penalty on repeats makes a small model misspell what it must copy, such as a path or a quote mark.
          repeat_penalty: endpoint.isSmall ? 1 : undefined,
          ...options as JsonObject,
        },
        ...fields,
        tools: functionTools(tools),
        messages: system ? [{ role: "system", content: system }] : [],
      };
    },
    user: (parts): OllamaMessage[] => [{
      role: "user",
      content: textOf(parts.filter((part) => part.type === "text")),
      images: unlessEmpty(parts.flatMap((part) => (part.type === "image" ? part.data : []))),
    }],
    assistant: (blocks) => [encodeAssistant(blocks)],
    results: (results): OllamaMessage[] =>
      results.map(({ callId, tool, content }) => (
        { role: "tool", content: textOf(content), tool_name: tool, tool_call_id: callId }
      )),
    reader: (draft) => (line) => readLine(draft, line),
  };
}

// Reads a chat-completions stream as the many servers that speak it really send it.
import type { CompletionUsage } from "openai/resources/completions";
import type { Stop } from "../../protocol/rows.ts";
import type { Draft, OpenBlock } from "./draft.ts";
import { Fault, oddStop } from "./fault.ts";

interface CallDelta {
  /** Where Gemini puts a call's signature, which it wants back. */
  extra_content?: object | null;
  index?: number;
  id?: string | number | null;
  function?: { name?: string | null; arguments?: string | object | null };
}

/** Mistral's content, when the model thinks. */
interface TypedContent {
  text?: string;
  thinking?: TypedContent[];
}

interface ReasoningDetail {
  type?: string;
  index?: number;
  text?: string;
  summary?: string;
  signature?: string | null;
}

/** How LiteLLM passes on Claude's signed reasoning. */
interface ThinkingBlock {
  type?: string;
  thinking?: string;
  signature?: string;
}

const REASONING_FIELDS = ["reasoning_content", "reasoning", "reasoning_text"] as const;

interface Delta {
  content?: string | TypedContent[] | null;
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  reasoning_text?: string | null;
  reasoning_details?: ReasoningDetail[] | null;
  thinking_blocks?: ThinkingBlock[] | null;
  tool_calls?: CallDelta[] | null;
}

type Counts = Partial<CompletionUsage> & { cached_tokens?: number; prompt_cache_hit_tokens?: number; cost?: number };

export interface Chunk {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null; usage?: Counts | null }[] | null;
  usage?: Counts | null;
  x_groq?: { usage?: Counts };
}

const STOPS: Record<string, Stop> = {
  length: "max_tokens",
  max_tokens: "max_tokens",
  model_length: "max_tokens",
  model_context_window_exceeded: "max_tokens",
  content_filter: "refusal",
  sensitive: "refusal",
  refusal: "refusal",
};

const NORMAL = /^(stop(_sequence)?|end(_turn)?|eos(_token)?|complete|tool_(calls?|use)|function_call)$/;
const FAILURES = ["error", "network_error", "insufficient_system_resource"];

function count(draft: Draft, counts: Counts): void {
  const { prompt_tokens = 0, completion_tokens = 0, total_tokens, prompt_tokens_details: prompt } = counts;
  const thought = counts.completion_tokens_details?.reasoning_tokens ?? 0;
  // xAI counts reasoning beside the completion, where others count it within.
  const isBeside = total_tokens === prompt_tokens + completion_tokens + thought;
  draft.usage = {
    input_tokens: prompt_tokens,
    cached_input_tokens: prompt?.cached_tokens ?? counts.cached_tokens ?? counts.prompt_cache_hit_tokens ?? 0,
    cache_write_input_tokens: prompt?.cache_write_tokens ?? 0,
    output_tokens: completion_tokens + (isBeside ? thought : 0),
    ...(thought > 0 && { reasoning_output_tokens: thought }),
  };
  if (typeof counts.cost === "number") draft.costUsd = counts.cost;
}

/** Details stream in pieces, and must go back whole for their signatures to hold. */
function addDetail(details: ReasoningDetail[], piece: ReasoningDetail): void {
  const last = details.at(-1);
  const continues = last && last.type === piece.type && last.index === piece.index
    && piece.type !== "reasoning.encrypted";
  if (!continues) return void details.push(piece);
  if (piece.text) last.text = (last.text ?? "") + piece.text;
  if (piece.summary) last.summary = (last.summary ?? "") + piece.summary;
  if (piece.signature) last.signature = piece.signature;
}

/** A block is whole once its signature has come. */
function addThinking(blocks: ThinkingBlock[], piece: ThinkingBlock): void {
  const last = blocks.at(-1);
  if (piece.type !== "thinking" || last?.type !== "thinking" || last.signature) return void blocks.push(piece);
  // The piece with the signature may repeat the whole text.
  if (piece.thinking !== last.thinking) last.thinking = (last.thinking ?? "") + (piece.thinking ?? "");
  last.signature = piece.signature;
}

function callReader(draft: Draft): (delta: CallDelta) => void {
  const calls: { index?: number; id?: string; block: OpenBlock & { type: "tool_call" } }[] = [];
  return ({ index, id: givenId, function: called, extra_content }) => {
    const id = String(givenId ?? "") || undefined;
    const given = called?.arguments ?? "";
    const json = typeof given === "string" ? given : JSON.stringify(given);
    const known = calls.findLast((call) => (index ?? call.index) === call.index && (id ?? call.id) === call.id);
    // With no id to tell them apart, a name after finished arguments starts the next call.
    const isNext = !id && called?.name && known?.block.text.trimEnd().endsWith("}") && json.startsWith("{");
    const isNamed = called?.name && (isNext || (!id && index === undefined));
    const open = known?.block ?? (called?.name ? undefined : calls.findLast((call) => call.index === index)?.block);
    const isNew = !open || isNamed;
    const block = isNew ? draft.call(id, called?.name ?? "") : open;
    if (isNew) calls.push({ index, id, block });
    if (extra_content) block.opaque = { extra_content };
    block.name ||= called?.name ?? "";
    draft.append(block, json);
  };
}

export function chatReader(draft: Draft): (chunk: Chunk) => void {
  const readCall = callReader(draft);
  const details: ReasoningDetail[] = [];
  const thinking: ThinkingBlock[] = [];
  let hasRefused = false;

  /** The field is noted, since reasoning goes back in the one that it came in. */
  function reason(text: string, field?: string): void {
    const block = draft.reasoning(text);
    if (field) block.opaque ??= { field };
  }

  function readDelta(delta: Delta): void {
    const { content, refusal, reasoning_details, thinking_blocks, tool_calls } = delta;
    const field = REASONING_FIELDS.find((name) => delta[name]);
    const thought = field ? delta[field] : reasoning_details?.map((piece) => piece.text ?? piece.summary).join("");
    if (thought) reason(thought, field);
    reasoning_details?.forEach((piece) => addDetail(details, piece));
    thinking_blocks?.forEach((piece) => addThinking(thinking, piece));
    if (typeof content === "string") draft.text(content);
    else {
      for (const part of content ?? []) {
        if (part.thinking) reason(part.thinking.map((piece) => piece.text).join(""), "content");
        else draft.text(part.text ?? "");
      }
    }
    if (refusal) {
      draft.text(refusal);
      hasRefused = true;
    }
    tool_calls?.forEach(readCall);
  }

  return (chunk) => {
    const choice = chunk.choices?.[0];
    const delta = choice?.delta ?? choice?.message;
    if (delta) readDelta(delta);
    const counts = chunk.usage ?? choice?.usage ?? chunk.x_groq?.usage;
    if (counts) count(draft, counts);
    const ending = choice?.finish_reason?.toLowerCase();
    if (!ending) return;
    if (FAILURES.includes(ending)) throw new Fault("server", `the reply ended with "${ending}"`);
    if (!STOPS[ending] && !NORMAL.test(ending)) throw oddStop(ending);
    draft.stop = hasRefused ? "refusal" : STOPS[ending] ?? "end_turn";
    // They belong to the whole message, and only its last block is still open.
    if (draft.last && details.length > 0) draft.last.opaque = { ...draft.last.opaque, reasoning_details: details };
    if (draft.last && thinking.length > 0) draft.last.opaque = { ...draft.last.opaque, thinking_blocks: thinking };
  };
}

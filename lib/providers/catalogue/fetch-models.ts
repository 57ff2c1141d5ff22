// Reads a provider's model list. They all spell the same few facts differently.
import * as v from "valibot";
import { EFFORTS } from "../../protocol/modes.ts";
import type { Place } from "../../workspace/place.ts";
import type { Account } from "../accounts/account.ts";
import { askAccount } from "../accounts/ask-account.ts";
import { lenient, readAs, unlessItFails } from "../ask-service.ts";
import type { Wire } from "../endpoint.ts";
import { urlAt } from "../url-at.ts";
import { type ListedModel, type ModelList, savedLists } from "./model-lists.ts";

const PATHS: Partial<Record<Wire, string>> = { messages: "/v1/models?limit=1000", gemini: "/models?pageSize=1000" };
export const NOT_FOR_CHAT =
  /embed|rerank|dall-e|^(sora|veo|imagen|lyria|davinci|babbage)-|moderation|whisper|transcribe|(?<![a-z])(tts|asr|ocr|audio|realtime|live|image|imagine|video|voice|guard)(?![a-z])/i;

const text = lenient(v.string());
const count = lenient(v.pipe(v.number(), v.minValue(1)));
const texts = lenient(v.array(v.string()));
const flag = lenient(v.boolean());
const support = lenient(v.object({ supported: v.boolean() }));

const Entry = v.object({
  id: text,
  name: text,
  display_name: text,
  displayName: text,
  type: text,
  created: count,
  created_at: text,
  max_input_tokens: count,
  inputTokenLimit: count,
  context_length: count,
  context_window: count,
  max_context_length: count,
  max_model_len: count,
  max_tokens: count,
  supportedGenerationMethods: texts,
  architecture: lenient(v.object({ input_modalities: texts, output_modalities: texts })),
  capabilities: lenient(v.object({
    completion_chat: flag,
    vision: flag,
    image_input: support,
    effort: lenient(v.record(v.string(), support)),
  })),
});
type Entry = v.InferOutput<typeof Entry>;

const Listing = v.union([
  v.array(Entry),
  v.pipe(v.object({ data: v.array(Entry) }), v.transform(({ data }) => data)),
  v.pipe(v.object({ models: v.array(Entry) }), v.transform(({ models }) => models)),
]);

const idOf = (entry: Entry) => (entry.id ?? entry.name ?? "").replace(/^models\//, "");

function chats(entry: Entry): boolean {
  return idOf(entry) !== ""
    && !NOT_FOR_CHAT.test(`${idOf(entry)} ${entry.type ?? ""}`)
    && entry.capabilities?.completion_chat !== false
    && entry.supportedGenerationMethods?.includes("generateContent") !== false
    && entry.architecture?.output_modalities?.includes("text") !== false;
}

function listed(entry: Entry): ListedModel {
  const { capabilities, architecture } = entry;
  const effort = capabilities?.effort;
  return {
    id: idOf(entry),
    displayName: entry.display_name ?? entry.displayName ?? (entry.id && entry.name),
    createdAt: entry.created ? entry.created * 1000 : Date.parse(entry.created_at ?? "") || undefined,
    contextWindow: entry.max_input_tokens ?? entry.inputTokenLimit ?? entry.context_length ?? entry.context_window
      ?? entry.max_context_length ?? entry.max_model_len,
    maxOutputTokens: entry.max_tokens,
    images: capabilities?.image_input?.supported ?? capabilities?.vision
      ?? architecture?.input_modalities?.includes("image"),
    efforts: effort && EFFORTS.filter((level) => effort[level]?.supported),
  };
}

/** The chat models in a reply from `/models`. */
export const chatModelsIn = (reply: unknown) => readAs(Listing, reply).filter(chats).map(listed);

/** Asks a provider for its chat models, and saves the list. Rejects with a `ServiceError`. */
export async function fetchModels(account: Account, place: Place): Promise<ModelList> {
  const { family, baseUrl } = account;
  const reply = await askAccount(account, urlAt(baseUrl, PATHS[family.wire] ?? "/models"), place);
  const models = chatModelsIn(reply);
  const list = { fetchedAt: Date.now(), models };
  // A config home that cannot be written costs only the next fetch.
  await savedLists(account, place).set(baseUrl, list).catch(() => {});
  return list;
}

export const tryFetchModels = (account: Account, place: Place) => unlessItFails(fetchModels(account, place));

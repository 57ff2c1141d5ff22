// What a wire has to say for itself. Retries, framing and the care of history are the same for all.
import type { Block, ImagePart, Message, Part, ToolMessage, ToolSpec } from "../../protocol/messages.ts";
import { type Effort, EFFORTS } from "../../protocol/modes.ts";
import type { Endpoint } from "../endpoint.ts";
import type { Draft } from "./draft.ts";

/** All of a request that is not its messages. */
export interface Preamble {
  system: string;
  tools: readonly ToolSpec[];
  effort?: Effort;
  sessionId: string;
}

/** One wire, set up for one endpoint. What it is handed to encode has no blank text and no foreign data. */
export interface Codec<Event = never> {
  path: string;
  headers?: Record<string, string>;
  framing: "events" | "lines";
  /** For a binary framing in place of that one: returns a function that takes a response's bytes as they come. */
  unwrap?(onData: (data: string) => void): (bytes?: Uint8Array) => void;
  /** A call id that does not match is renamed. */
  validCallId: RegExp;
  /** Without it, the pictures in tool results follow them in a user message. */
  imagesInResults?: true;

  /** The body, whose last field is the list that messages are added to. */
  body(preamble: Preamble): object;
  /** The fields that forbid calls. */
  forbidTools?: object;
  /** The fields that keep a model from going on in a circle, once it is in one. */
  forbidRepeats?(request: { tools: readonly ToolSpec[]; messages: readonly Message[] }): object | undefined;
  user(parts: Part[], after?: Message["role"]): object[];
  assistant(blocks: Block[]): object[];
  /** The results of one reply's calls. */
  results(results: ToolMessage[]): object[];
  /** Whether the last block of the last item asks for everything up to it to be cached. Items then end in blocks. */
  marksCache?: boolean;

  /** Returns a function that writes each event of one stream into the draft. */
  reader(draft: Draft): (event: Event) => void;
}

/** An endpoint on a cloud, which wraps a wire in paths and frames of its own. */
export interface AdaptedEndpoint extends Endpoint {
  adapt?(codec: Codec): Codec;
}

/** The nearest effort that the model takes; of two as near, the higher. */
export function snappedEffort({ efforts, reasoning }: Endpoint, wanted?: Effort): Effort | undefined {
  if (!wanted || reasoning === "off") return undefined;
  const distance = (effort: Effort) => Math.abs(EFFORTS.indexOf(effort) - EFFORTS.indexOf(wanted) - 0.25);
  return efforts.toSorted((a, b) => distance(a) - distance(b))[0];
}

/** Tokens to think in, for older models that take a number in place of an effort. */
export const THINKING_BUDGETS: Record<Effort, number> = {
  low: 2048,
  medium: 8192,
  high: 16384,
  xhigh: 20480,
  max: 24576,
};

/** JSON with U+FFFD for each lone surrogate, which providers reject. */
export function wellFormedJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (!json.includes("\\ud")) return json;
  return json.replace(/\\\\|\\ud[89a-f]../g, (escape) => (escape === "\\\\" ? escape : "\ufffd"));
}

export const dataUrl = (image: ImagePart): string => `data:${image.media_type};base64,${image.data}`;

/** Providers reject an empty list where they accept none. */
export const unlessEmpty = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);

/** The text of one kind of block, for wires that keep it in one field. */
export const joined = (blocks: Block[], type: "text" | "reasoning"): string =>
  blocks.flatMap((block) => (block.type === type ? block.text : [])).join("\n\n");

/** What a block carries to ask Claude to cache everything up to it. */
export const CACHE_MARK = { cache_control: { type: "ephemeral" } } as const;

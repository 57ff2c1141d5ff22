// For a small model on a server that can hold it to a JSON Schema: each reply is one call, or the answer.
import { attempt } from "../../protocol/errors.ts";
import {
  type Block,
  isJsonObject,
  type JsonObject,
  type Message,
  textOf,
  textPart,
  type ToolSpec,
} from "../../protocol/messages.ts";
import type { Reply } from "../model.ts";
import { type Codec, joined } from "./codec.ts";
import { Draft } from "./draft.ts";

const ANSWER: ToolSpec = {
  name: "Answer",
  description: "End with your answer for the user, once the task is done.",
  schema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
};

const propertiesOf = ({ schema }: ToolSpec) => (isJsonObject(schema.properties) ? schema.properties : {});

/** A tool's own arguments stand beside its name, unless one of them would clash with that. */
const isFlat = (tool: ToolSpec) =>
  !("tool" in propertiesOf(tool)) && !("thought" in propertiesOf(tool)) && !tool.schema.$defs
  && !tool.schema.definitions;

function formOf(tool: ToolSpec): JsonObject {
  const [properties, required] = isFlat(tool)
    ? [propertiesOf(tool), tool.schema.required ?? []]
    : [{ arguments: { type: "object" } }, ["arguments"]];
  return {
    type: "object",
    properties: { thought: { type: "string", maxLength: 300 }, tool: { const: tool.name }, ...properties },
    required: ["thought", "tool", required].flat(),
    additionalProperties: false,
  };
}

/** JSON with a space after each colon and comma, as models have mostly seen it. */
const spaced = (object: JsonObject) =>
  `{${Object.entries(object).map(([key, value]) => `${JSON.stringify(key)}: ${JSON.stringify(value)}`).join(", ")}}`;

/** A sample of a call says more to a small model than a schema does. */
function lineOf(tool: ToolSpec): string {
  const fields = [tool.schema.required ?? []].flat().map((name) =>
    [name, propertiesOf(tool)[String(name)]] as [string, JsonObject | undefined]
  );
  if (!isFlat(tool) || !fields.every(([, field]) => field?.type === "string" && !field.enum)) {
    return `${tool.description}\n${spaced({ thought: "...", tool: tool.name })}, with arguments that fit ${
      JSON.stringify(tool.schema)
    }`;
  }
  const samples = Object.fromEntries(fields.map(([name, field]) => [name, field?.description ?? "..."]));
  return `${tool.description}\n${spaced({ thought: "...", tool: tool.name, ...samples })}`;
}

function asJson(blocks: Block[]): Block[] {
  const thought = joined(blocks, "reasoning");
  const calls = blocks.filter((block) => block.type === "tool_call");
  const said = calls.length > 0 ? calls : [{ name: ANSWER.name, input: { text: joined(blocks, "text") } }];
  return said.map(({ name, input }) => {
    const fields = "tool" in input || "thought" in input ? { arguments: input } : input;
    return textPart(spaced({ thought, tool: name, ...fields }));
  });
}

const RECENT_MESSAGES = 18;

/**
 * The tools that the latest calls used to no purpose, each giving what the same call gave before. Words do not get a
 * small model out of that, so it cannot use them again until a call has brought something new.
 */
function spentTools(messages: readonly Message[]): Set<string> {
  const [seen, spent] = [new Set<string>(), new Set<string>()];
  const calls = new Map<string, string>();
  for (const message of messages.slice(-RECENT_MESSAGES)) {
    if (message.role === "assistant") {
      const made = message.content.filter((block) => block.type === "tool_call");
      for (const { id, input } of made) calls.set(id, JSON.stringify(input));
      if (made.length === 0) {
        seen.clear();
        spent.clear();
      }
    }
    if (message.role !== "tool") continue;
    const key = `${message.tool} ${calls.get(message.callId)} ${textOf(message.content)}`;
    if (seen.has(key)) spent.add(message.tool);
    else spent.clear();
    seen.add(key);
  }
  return spent;
}

/** The same wire, with the tools in the system prompt. `field` gives the body's field that holds a reply to a schema. */
export function withConstrainedReplies(codec: Codec, field: (schema: JsonObject) => JsonObject): Codec {
  return {
    ...codec,
    imagesInResults: undefined,
    // The later of two fields with one name counts.
    forbidTools: field(formOf(ANSWER)),
    forbidRepeats({ tools, messages }) {
      const spent = spentTools(messages);
      if (spent.size === 0) return undefined;
      return field({ anyOf: [...tools.filter(({ name }) => !spent.has(name)), ANSWER].map(formOf) });
    },
    body({ system, tools, ...rest }) {
      if (tools.length === 0) return codec.body({ ...rest, system, tools });
      const forms = [...tools, ANSWER];
      const prompt = [
        system,
        "",
        "Each reply of yours is one of these JSON objects. \"thought\" says in one short sentence what is still to do.",
        ...forms.map(lineOf),
      ].join("\n");
      return { ...field({ anyOf: forms.map(formOf) }), ...codec.body({ ...rest, system: prompt, tools: [] }) };
    },
    user: (parts) => codec.user(parts),
    assistant: (blocks) => codec.assistant(asJson(blocks)),
    results: (results) =>
      codec.user(
        results.map(({ tool, content, isError }) =>
          textPart(`${tool} ${isError ? "failed" : "result"}:\n${textOf(content)}`)
        ),
      ),
  };
}

/** Holds the text back, and turns it into the call or the answer that it is. */
export class ConstrainedDraft extends Draft {
  #held = "";

  override text(piece: string): void {
    if (piece) this.progress++;
    this.#held += piece;
  }

  override finish(): Reply {
    const value = attempt(() => JSON.parse(this.#held));
    const name = /(?<!\\)"tool"\s*:\s*"([\w.-]+)"/.exec(this.#held)?.[1];
    const { thought, tool, ...input }: JsonObject = isJsonObject(value) ? value : {};
    if (typeof thought === "string" && thought && tool) this.reasoning(thought);
    if (tool === ANSWER.name) super.text(String(input.text ?? ""));
    else if (typeof tool === "string") this.call(undefined, tool, JSON.stringify(input));
    else if (!name || !/^\s*\{\s*"thought"/.test(this.#held)) super.text(this.#held);
    else if (name === ANSWER.name) super.text(unfinishedAnswer(this.#held));
    else this.call(undefined, name, this.#held);
    return super.finish();
  }
}

/** As much of an answer as came before the output limit. */
function unfinishedAnswer(json: string): string {
  const text = /"text"\s*:\s*"(.*?)(\\(u\w{0,3})?)?$/s.exec(json)?.[1] ?? "";
  return attempt(() => JSON.parse(`"${text}"`)) ?? text;
}

// On each wire, the same conversation is held by Mercury and by the provider's own SDK: a picture and a question, a
// reply with reasoning and a call, and its result. The SDK reads the reply itself, so the two last requests are equal
// only if Mercury sends back what the SDK would.
import Anthropic from "@anthropic-ai/sdk";
import { BedrockRuntimeClient, ConverseStreamCommand } from "@aws-sdk/client-bedrock-runtime";
import { GoogleGenAI } from "@google/genai";
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";
import { Ollama } from "ollama";
import OpenAI from "openai";
import { awsEvents } from "../../../lib/providers/clouds/aws-events.ts";
import { calls, replies, scriptedModel, thinks } from "../../../lib/testing/scripted-model.ts";
import { caller, IMAGE, READ, resultsFor, user } from "../../support/wires.ts";
import { converseCalls } from "../aws.ts";
import { forward, jsonService } from "../services.ts";

const { name, description, schema } = READ;
const [SYSTEM, QUESTION, RESULT, INPUT] = ["Be brief.", "Look", "Seen", { path: "a" }];
const DATA_URL = `data:image/png;base64,${IMAGE.data}`;
const FUNCTIONS = [{ type: "function", function: { name, description, parameters: schema } }];
const cache_control = { type: "ephemeral" };

const SDKS = {
  async messages(baseURL, model) {
    const client = new Anthropic({ baseURL, apiKey: "key", authToken: null, maxRetries: 0 });
    const send = (messages) =>
      client.messages.stream({
        model,
        max_tokens: 32_000,
        thinking: { type: "adaptive", display: "summarized" },
        output_config: { effort: "high" },
        system: [{ type: "text", text: SYSTEM, cache_control }],
        tools: [{ name, description, input_schema: schema, eager_input_streaming: true }],
        messages,
      }).finalMessage();
    const source = { type: "base64", media_type: "image/png", data: IMAGE.data };
    const asked = { role: "user", content: [{ type: "text", text: QUESTION }, { type: "image", source }] };
    const { content } = await send([asked]);
    const result = { type: "tool_result", tool_use_id: content[1].id, content: RESULT, cache_control };
    await send([asked, { role: "assistant", content }, { role: "user", content: [result] }]);
  },

  async responses(baseURL, model) {
    const client = new OpenAI({ baseURL, apiKey: "key", maxRetries: 0 });
    async function send(input) {
      const stream = await client.responses.create({
        model,
        stream: true,
        store: false,
        reasoning: { effort: "high", summary: "auto" },
        include: ["reasoning.encrypted_content"],
        prompt_cache_key: "s1",
        instructions: SYSTEM,
        tools: [{ type: "function", name, description, parameters: schema, strict: false }],
        input,
      });
      return (await Array.fromAsync(stream)).filter(({ type }) => type.endsWith("item.done")).map(({ item }) => item);
    }
    const content = [
      { type: "input_text", text: QUESTION },
      { type: "input_image", image_url: DATA_URL, detail: "auto" },
    ];
    // A call's item id names something stored, and nothing is.
    const [reasoning, { id: _, ...call }] = await send([{ role: "user", content }]);
    const result = { type: "function_call_output", call_id: call.call_id, output: RESULT };
    await send([{ role: "user", content }, reasoning, call, result]);
  },

  async chat(baseURL, model) {
    const client = new OpenAI({ baseURL, apiKey: "key", maxRetries: 0 });
    const settings = { model, stream_options: { include_usage: true }, reasoning_effort: "high", tools: FUNCTIONS };
    const send = (messages) => client.chat.completions.stream({ ...settings, messages }).finalMessage();
    const content = [{ type: "text", text: QUESTION }, { type: "image_url", image_url: { url: DATA_URL } }];
    const asked = [{ role: "system", content: SYSTEM }, { role: "user", content }];
    const { refusal: _refusal, parsed: _parsed, ...reply } = await send(asked);
    // The mock opens with an empty text, where OpenAI has null.
    reply.content ||= null;
    await send([...asked, reply, { role: "tool", tool_call_id: reply.tool_calls[0].id, content: RESULT }]);
  },

  async gemini(baseUrl, model) {
    const client = new GoogleGenAI({ apiKey: "key", vertexai: false, httpOptions: { baseUrl, apiVersion: "" } });
    const config = {
      systemInstruction: { parts: [{ text: SYSTEM }] },
      thinkingConfig: { includeThoughts: true, thinkingLevel: "HIGH" },
      tools: [{ functionDeclarations: [{ name, description, parametersJsonSchema: schema }] }],
    };
    const send = async (contents) =>
      Array.fromAsync(await client.models.generateContentStream({ model, contents, config }));
    const asked = {
      role: "user",
      parts: [{ text: QUESTION }, { inlineData: { mimeType: "image/png", data: IMAGE.data } }],
    };
    // A thought is a summary, and only its signature goes back.
    const parts = (await send([asked])).flatMap(({ candidates }) => candidates[0].content.parts)
      .filter((part) => part.thoughtSignature);
    const functionResponse = { id: parts[0].functionCall.id, name, response: { output: RESULT } };
    await send([asked, { role: "model", parts }, { role: "user", parts: [{ functionResponse }] }]);
  },

  async ollama(host, model) {
    const settings = {
      model,
      stream: true,
      think: "high",
      truncate: false,
      shift: false,
      options: {},
      tools: FUNCTIONS,
    };
    const send = async (messages) => Array.fromAsync(await new Ollama({ host }).chat({ ...settings, messages }));
    const asked = [{ role: "system", content: SYSTEM }, { role: "user", content: QUESTION, images: [IMAGE.data] }];
    const reply = Object.assign({}, ...(await send(asked)).map(({ message }) => message));
    await send([...asked, reply, {
      role: "tool",
      content: RESULT,
      tool_name: name,
      tool_call_id: reply.tool_calls[0].id,
    }]);
  },

  async converse(endpoint, modelId) {
    const credentials = { accessKeyId: "ID", secretAccessKey: "made-up" };
    const requestHandler = {
      async handle({ path, method, headers, body }) {
        const response = await fetch(endpoint + path, { method, headers, body });
        const answer = {
          statusCode: response.status,
          headers: Object.fromEntries(response.headers),
          body: response.body,
        };
        return { response: answer };
      },
    };
    const client = new BedrockRuntimeClient({
      endpoint,
      region: "us-east-1",
      defaultsMode: "standard",
      credentials,
      requestHandler,
    });
    const settings = {
      modelId,
      inferenceConfig: {},
      additionalModelRequestFields: { reasoning_effort: "high" },
      system: [{ text: SYSTEM }],
      toolConfig: { tools: [{ toolSpec: { name, description, inputSchema: { json: schema } } }] },
    };
    const send = async (messages) =>
      Array.fromAsync((await client.send(new ConverseStreamCommand({ ...settings, messages }))).stream);
    const image = { format: "png", source: { bytes: Buffer.from(IMAGE.data, "base64") } };
    const asked = { role: "user", content: [{ text: QUESTION }, { image }] };
    const events = await send([asked]);
    const [thought, input] = events.flatMap((event) => event.contentBlockDelta?.delta ?? []);
    const { toolUse } = events.find((event) => event.contentBlockStart).contentBlockStart.start;
    const content = [
      { reasoningContent: { reasoningText: thought.reasoningContent } },
      { toolUse: { ...toolUse, input: JSON.parse(input.toolUse.input) } },
    ];
    const toolResult = { toolUseId: toolUse.toolUseId, content: [{ text: RESULT }] };
    await send([asked, { role: "assistant", content }, { role: "user", content: [{ toolResult }] }]);
  },
};

for (const [wire, converseBySdk] of Object.entries(SDKS)) {
  test(`${wire}: the request after a call is the one that the official SDK sends`, async () => {
    await using model = await scriptedModel(() => replies(thinks("Hm"), calls(name, INPUT, { id: "call_1" })));
    // Both are given the very same reply.
    let played;
    await using service = jsonService({
      "*": async (request) =>
        wire === "converse"
          ? converseCalls(name, INPUT)
          : (played ??= await forward(request, model.url + request.path)).clone(),
    });
    const { ask } = caller(service.url, wire, { adapt: (codec) => ({ ...codec, unwrap: awsEvents }) });
    const asked = user(QUESTION, IMAGE);

    const { message } = await ask([asked], { effort: "high" });
    await ask([asked, message, ...resultsFor(message, RESULT)], { effort: "high" });
    await converseBySdk(service.url, `${wire}-model`);

    const [, ours, , theirs] = service.requests.map(({ path, query, body }) => ({ path, query, body }));
    assert.deepEqual(ours, theirs);
  });
}

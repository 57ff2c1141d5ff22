// Each family's two-step tool conversation, against a mock that demands what that provider demands. The demands are
// those that pi-ai and LiteLLM meet when they call it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { FAMILIES } from "../../lib/providers/families.ts";
import { calls, replies, says, scriptedModel, thinks } from "../../lib/testing/scripted-model.ts";
import { tempWorld } from "../support/world.ts";
import { forward, jsonService, listOf } from "./services.ts";

const effort = (reasoning_effort) => ({ reasoning_effort });
const SESSION = "<session>";

const messages = (id, more) => ({
  id,
  path: "/v1/messages",
  keyIn: "x-api-key",
  fields: {
    max_tokens: 64_000,
    thinking: { type: "adaptive", display: "summarized" },
    output_config: { effort: "max" },
  },
  ...more,
});

const responses = (id, effort, more) => ({
  id,
  path: "/responses",
  fields: {
    store: false,
    reasoning: { effort, summary: "auto" },
    include: ["reasoning.encrypted_content"],
    prompt_cache_key: SESSION,
  },
  ...more,
});

const gemini = (id, more) => ({
  id,
  path: "/models/gemini-4-neon:streamGenerateContent",
  keyIn: "x-goog-api-key",
  fields: { generationConfig: { thinkingConfig: { includeThoughts: true, thinkingLevel: "XHIGH" } } },
  ...more,
});

/** `reasoning` is the field in which the host sends its reasoning, and the only one in which it takes it back. */
const chat = (id, fields, more) => ({
  id,
  path: "/chat/completions",
  reasoning: "reasoning_content",
  fields: { stream_options: { include_usage: true }, ...fields },
  ...more,
});

const CAP = { max_tokens: 64_000 };
const PLAIN = { reasoning: "reasoning" };
const ZEN = { sessionIn: "x-opencode-session" };

/** For `--effort max`: every field of the body beside the conversation itself. */
const HOSTS = {
  anthropic: [messages("claude-opus-5-6")],
  openai: [responses("gpt-6.2-sol", "max")],
  gemini: [gemini("gemini-4-neon")],
  zai: [
    chat("glm-5.4", {
      ...CAP,
      ...effort("max"),
      thinking: { type: "enabled", clear_thinking: false },
      tool_stream: true,
    }),
  ],
  moonshot: [chat("kimi-k3.1-pro", { max_completion_tokens: 64_000, ...effort("max") })],
  deepseek: [chat("deepseek-v4-pro", { ...CAP, ...effort("max"), thinking: { type: "enabled" } })],
  xai: [responses("grok-4.7", "xhigh")],
  meta: [responses("muse-spark-1.3", "max")],
  mistral: [
    chat(
      "mistral-medium-latest",
      { max_tokens: 32_000, ...effort("high"), prompt_cache_key: SESSION },
      { reasoning: "content", sessionIn: "x-affinity" },
    ),
  ],
  minimax: [
    chat(
      "MiniMax-M4",
      { max_completion_tokens: 64_000, ...effort("max"), reasoning_split: true },
      { reasoning: "reasoning_details" },
    ),
  ],
  cohere: [chat("command-a-reasoning-08-2025", { max_tokens: 32_000, ...effort("high") })],
  qwen: [chat("qwen3.8-max", { ...CAP, ...effort("xhigh"), enable_thinking: true })],
  openrouter: [
    chat(
      "openrouter/~anthropic/claude-opus-latest",
      { ...CAP, reasoning: { effort: "max" } },
      { reasoning: "reasoning_details" },
    ),
  ],
  orcarouter: [chat("orcarouter/z-ai/glm-5.3", { ...CAP, ...effort("max") })],
  huggingface: [chat("huggingface/org/new:groq", { max_tokens: 16_384 }, PLAIN)],
  nous: [chat("nous/z-ai/glm-5.3", { ...CAP, reasoning: { effort: "max" } }, PLAIN)],
  zen: [
    messages("zen/claude-opus-5-5", ZEN),
    responses("zen/gpt-6-sol", "max", ZEN),
    gemini("zen/gemini-4-neon", ZEN),
    chat("zen/kimi-k3", { ...CAP, ...effort("max") }, ZEN),
  ],
  together: [
    chat("together/moonshotai/Kimi-K3", { ...CAP, reasoning: { enabled: true }, prompt_cache_key: SESSION }, PLAIN),
  ],
  groq: [chat("groq/openai/gpt-oss-120b", { max_completion_tokens: 32_000, ...effort("high") }, PLAIN)],
  melious: [chat("melious/x:eco", { max_tokens: 16_384 })],
  cerebras: [chat("cerebras/gpt-oss-120b", { max_completion_tokens: 32_000, ...effort("high") }, PLAIN)],
  fireworks: [chat("fireworks/kimi-k3", { ...CAP, ...effort("max") }, { sessionIn: "x-session-affinity" })],
  "kimi-coding": [chat("kimi-coding/k3", { ...CAP, ...effort("max") })],
};

const CONVERSATION = [
  "model",
  "stream",
  "tools",
  "system",
  "instructions",
  "systemInstruction",
  "messages",
  "input",
  "contents",
];

function reasoningIn(field) {
  if (field === "content") return { content: [{ type: "thinking", thinking: [{ type: "text", text: "Hm" }] }] };
  return { [field]: field === "reasoning_details" ? [{ type: "reasoning.text", text: "Hm", signature: "s" }] : "Hm" };
}

const keysIn = (request) => JSON.stringify([request.headers, request.body]).match(/made-up-key-of-[a-z-]+/g);

function assertFits({ path, headers, body }, family, host, sessionId) {
  assert.equal(path, `/${family}${host.path}`);
  assert.deepEqual(keysIn({ headers, body }), [`made-up-key-of-${family}`]);
  assert.equal(headers[host.keyIn ?? "authorization"], `${host.keyIn ? "" : "Bearer "}made-up-key-of-${family}`);
  if (host.sessionIn) assert.equal(headers[host.sessionIn], sessionId);
  const fields = JSON.stringify(Object.entries(body).filter(([name]) => !CONVERSATION.includes(name)));
  assert.deepEqual(Object.fromEntries(JSON.parse(fields.replace(sessionId, SESSION))), host.fields);
}

test("the mock has every family", () => {
  assert.deepEqual([...FAMILIES.map(({ id }) => id), "kimi-coding"], Object.keys(HOSTS));
});

const KEYS = Object.fromEntries([
  ...FAMILIES.map(({ id, keyVariables }) => [keyVariables[0], `made-up-key-of-${id}`]),
  ["KIMI_API_KEY", "made-up-key-of-kimi-coding"],
]);

for (const [family, hosts] of Object.entries(HOSTS)) {
  for (const host of hosts) {
    test(`${host.id}: with every key set, a call and its result go to its own address with its own key`, async () => {
      await using world = tempWorld({ "port.txt": "8080" });
      await using model = await scriptedModel([
        replies(thinks("Hm"), calls("Read", { file_path: "port.txt" })),
        says("Done"),
      ]);
      const inItsField = (text) =>
        text.replace("{\"reasoning_content\":\"Hm\"}", JSON.stringify(reasoningIn(host.reasoning)));
      await using service = jsonService({
        "*": (
          request,
        ) => (request.path.endsWith("/models") ? listOf() : forward(request, model.url + request.path, inItsField)),
      });
      const env = { ...service.env, ...KEYS, MERCURY_KIMI_CODING_API_BASE: `${service.url}/kimi-coding` };

      const { stdout } = await world.mercury(["run", "--format", "json", "--model", host.id, "--effort", "max", "Go"], {
        env,
      });

      const { answer, error, session_id } = JSON.parse(stdout);
      assert.deepEqual([answer, error], ["Done", undefined]);
      assert.match(model.lastToolResult(), /8080/);
      const posts = service.requests.filter(({ path }) => !path.endsWith("/models"));
      for (const request of posts) assertFits(request, family, host, session_id);
      if (host.keyIn === "x-api-key") {
        assert.equal(posts[0].body.tools.find(({ name }) => name === "Write").eager_input_streaming, true);
      }
      if (host.reasoning) {
        const { role: _role, tool_calls: _calls, ...sent } = posts[1].body.messages.find(({ tool_calls }) =>
          tool_calls
        );
        assert.deepEqual(sent, { content: null, ...reasoningIn(host.reasoning) });
      } else assert.match(model.requests[1].text, /"(signature|encrypted_content|thoughtSignature)":"(?!skip)/);
    });
  }
}

test("a run with no key refuses in one line, and an unusable model leaves no session behind", async () => {
  await using world = tempWorld();
  const keyless = await world.mercury(["run", "Hello"]);
  assert.deepEqual([keyless.code, keyless.stderr.trimEnd().split("\n").length], [1, 1]);
  const unusable = await world.mercury(["run", "--model", "no-such-model", "Hello"]);
  assert.equal(unusable.code, 2);
  assert.equal((await world.mercury(["sessions", "list", "--json"])).stdout, "[]\n");
});

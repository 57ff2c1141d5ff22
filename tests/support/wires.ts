// Calls a wire directly, without an agent around it.
import { textPart } from "../../lib/protocol/messages.ts";
import { connect } from "../../lib/providers/wires/connect.ts";

export const WIRES = ["messages", "responses", "gemini", "chat", "ollama"];

export const READ = {
  name: "Read",
  description: "Reads a file.",
  schema: { type: "object", properties: { path: { type: "string" }, note: { type: "string" } } },
};

export const IMAGE = { type: "image", media_type: "image/png", data: "aW1hZ2U=" };

export const user = (...parts) => ({
  role: "user",
  content: parts.map((part) => (typeof part === "string" ? textPart(part) : part)),
});

/** A result for each call of a reply. */
export const resultsFor = ({ content }, ...parts) =>
  content.filter(({ type }) => type === "tool_call").map(({ id, name }) => (
    { ...user(...parts), role: "tool", callId: id, tool: name, isError: false }
  ));

/** A reply's blocks without what differs from run to run. */
export const shown = ({ message }) => message.content.map(({ id: _, opaque: __, ...block }) => block);

/** A response of server-sent events. A string is sent as it is. */
export function events(...list) {
  const body = list.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join("");
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

/** A request's text without the marks for Claude's cache, which move on with each request. */
export const unmarked = ({ text }) => text.replaceAll(",\"cache_control\":{\"type\":\"ephemeral\"}", "");

/** Whether a request begins with all of an earlier one. */
export const extendsBytes = (later, earlier) => unmarked(later).startsWith(unmarked(earlier).slice(0, -"]}".length));

/**
 * One conversation with the server at `url`. An outage gets one retry, unless `env` says otherwise. Waits between
 * retries are recorded, and not slept unless asked.
 */
export function caller(url, wire, { sleeps = false, env = { MERCURY_RETRY_SECONDS: "1" }, ...overrides } = {}) {
  const heard = { partial: [], blocks: [], status: [], waits: [], renewals: [], refusals: [] };
  const endpoint = {
    id: `${wire}-model`,
    wireId: `${wire}-model`,
    label: "Acme",
    wire,
    baseUrl: url,
    headers(_sessionId, renew) {
      heard.renewals.push(renew);
      return Promise.resolve({ authorization: "Bearer made-up-key-0123456789" });
    },
    refused(status, message) {
      heard.refusals.push([status, message]);
      return Promise.resolve("Sign in again");
    },
    reasoning: "adaptive",
    efforts: ["low", "medium", "high"],
    images: true,
    promptCaching: true,
    idleTimeoutMs: 60_000,
    quirks: { replayReasoning: "reasoning_content" },
    ...overrides,
  };
  const record = (milliseconds) => Promise.resolve(void heard.waits.push(milliseconds));
  const reply = connect(endpoint, env, sleeps ? undefined : record);

  function ask(messages = [user("Hello")], { onPartial, onStatus, ...request } = {}) {
    const usual = { system: "Be brief.", tools: [READ], sessionId: "s1", signal: new AbortController().signal };
    return reply(
      { ...usual, messages, ...request },
      {
        partial(row) {
          heard.partial.push(row);
          onPartial?.(row);
        },
        block: (block) => heard.blocks.push(block),
        status(row) {
          heard.status.push(row);
          onStatus?.(row);
        },
      },
    );
  }

  return { ask, heard };
}

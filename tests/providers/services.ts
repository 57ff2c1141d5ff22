// Stand-ins for everything that a provider serves beside its models.
import { Buffer } from "node:buffer";
import { PNG } from "pngjs";
import { FAMILIES } from "../../lib/providers/families.ts";
import { calls, replies, says, thinks } from "../../lib/testing/scripted-model.ts";

/** Serves `routes`, from a path to a JSON value or to a function of the request, and keeps what it was asked. */
export function jsonService(routes = {}) {
  const requests = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (incoming) => {
    const { pathname: path, searchParams } = new URL(incoming.url);
    const text = await incoming.text();
    const isJson = incoming.headers.get("content-type")?.includes("json");
    const body = isJson ? JSON.parse(text) : Object.fromEntries(new URLSearchParams(text));
    const request = {
      path,
      query: Object.fromEntries(searchParams),
      headers: Object.fromEntries(incoming.headers),
      body,
      text,
    };
    requests.push(request);
    const route = routes[path] ?? routes["*"] ?? (() => new Response("no such path", { status: 404 }));
    const answer = typeof route === "function" ? await route(request) : route;
    return answer instanceof Response ? answer : Response.json(answer);
  });
  const url = `http://127.0.0.1:${server.addr.port}`;
  return {
    url,
    routes,
    requests,
    paths: () => requests.map(({ path }) => path),
    /** Points every family here, each under a path of its own name. */
    env: Object.fromEntries(FAMILIES.map(({ id, baseVariable }) => [baseVariable, `${url}/${id}`])),
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}

/** Passes a request on to `url`, and its answer back through `change`. */
export async function forward({ text }, url, change = (text) => text) {
  const response = await fetch(url, { method: "POST", body: text });
  const headers = { "content-type": response.headers.get("content-type") };
  return new Response(change(await response.text()), { status: response.status, headers });
}

export const listOf = (...models) => ({
  data: models.map((model) => (typeof model === "string" ? { id: model } : model)),
});

export const refusing = (message, status = 401) => () => Response.json({ error: { message } }, { status });

/** What `lib/providers` is handed. */
export const contextOf = (world, env = {}, values = {}) => ({ place: world.place(env), settings: { values } });

/** Says `text` to a model. */
export const ask = (model, text = "Hello", more = {}) =>
  model.reply(
    {
      system: "Be brief.",
      tools: [],
      messages: [{ role: "user", content: [{ type: "text", text }] }],
      sessionId: "session-1",
      signal: new AbortController().signal,
      ...more,
    },
    {},
  );

/** A whole reply on the chat completions wire. */
export function chatReply(usage = { prompt_tokens: 10, completion_tokens: 1 }) {
  const chunk = { choices: [{ index: 0, delta: { content: "Hi" }, finish_reason: "stop" }], usage };
  return new Response(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`, {
    headers: { "content-type": "text/event-stream" },
  });
}

/** A script that does all that `models check` asks, by what it is sent. */
export function passesChecks({ messages, tools }) {
  const { role, text, images } = messages.at(-1);
  if (role === "tool") return says(text, { usage: { cached_input_tokens: 90 } });
  if (tools.length > 0) return replies(thinks("17 times 23 is 391"), calls(tools[0], { number: 391 }));
  if (images.length === 0) return says("Paris");
  const [red, green] = PNG.sync.read(Buffer.from(images[0], "base64")).data;
  return says(red ? "Red" : green ? "Green" : "Blue");
}

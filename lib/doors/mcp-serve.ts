// `mercury mcp serve`: the built-in tools, for another agent, under the saved rules.
import { type CallToolResult, Server, type Tool } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
import { PassThrough, type Readable, type Writable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Agent } from "../agent/agent.ts";
import { openAgent } from "../agent/open-agent.ts";
import { openTools, type Tools } from "../agent/open-tools.ts";
import { consult } from "../agent/side-call.ts";
import { openHooks } from "../features/hooks/hooks.ts";
import { VERSION } from "../protocol/version.ts";
import { openModel } from "../providers/open-model.ts";
import { providerContext } from "../providers/provider-context.ts";
import { openSettings } from "../settings/settings.ts";
import { askUser } from "../tools/ask-user.ts";
import { builtinTools } from "../tools/builtin.ts";
import type { Caller, Settled } from "../tools/call.ts";
import { prepareCall } from "../tools/prepare-call.ts";
import { runCall } from "../tools/run-call.ts";
import { todoWrite } from "../tools/todos.ts";
import { specOf, Toolbox } from "../tools/toolbox.ts";
import type { Place } from "../workspace/place.ts";
import { unseenTranscript } from "./open-transcript.ts";

interface Pipes {
  input: Readable;
  output: Writable;
  warn(text: string): void;
  signal: AbortSignal;
}

/** Tools, rules and hooks, with no model of their own and nobody to ask. */
async function openCaller(place: Place, warn: Pipes["warn"]): Promise<Caller & Tools> {
  const settings = openSettings(place, { warn });
  if (settings.leftOut) warn(settings.leftOut.notice);
  const basis = { place, settings, transcript: unseenTranscript(place), attended: false };
  const tools = await openTools({
    ...basis,
    launch: {},
    openHooks: (guard, toolEnv) =>
      openHooks({
        ...basis,
        guard,
        toolEnv,
        isHosted: false,
        consult: async (question) => consult(await answerer(basis), question),
        runChecker: async (check) =>
          (await import("../features/crew/checker.ts")).runChecker(await answerer(basis), check),
      }),
  });
  const offered = builtinTools({ lean: false, sandboxed: tools.toolEnv.sandbox !== undefined, editsByPatch: false })
    .filter((tool) => tool !== askUser && tool !== todoWrite);
  return {
    ...tools,
    toolbox: new Toolbox(() => offered, { guard: tools.guard, lean: true }),
    features: [],
    ask: () => Promise.resolve(undefined),
  };
}

/** A bare agent on the default model, for a hook that a model answers. */
async function answerer({ place, settings }: Pick<Agent, "place" | "settings">): Promise<Agent> {
  const transcript = unseenTranscript(place);
  const frontend = { viewer: transcript.viewer, warn: settings.warn, attended: false };
  const model = await openModel(undefined, providerContext(place, settings));
  return await openAgent({
    place,
    settings,
    transcript,
    frontend,
    model,
    launch: {},
    brief: "",
    plugs: [],
    services: {},
  });
}

function resultOf({ status, content }: Settled): CallToolResult {
  return {
    isError: status !== "ok",
    content: content.map((part) =>
      part.type === "text" ? { ...part } : { type: "image", mimeType: part.media_type, data: part.data }
    ),
  };
}

/** Serves until the input has closed and all is answered, or until the signal. Calls take effect in order. */
export async function serveBuiltins(place: Place, { input, output, warn, signal }: Pipes): Promise<void> {
  const caller = await openCaller(place, warn);
  caller.hooks?.opened?.();
  const server = new Server(
    { name: "mercury", version: VERSION },
    { capabilities: { tools: {} }, jsonSchemaValidator: new CfWorkerJsonSchemaValidator() },
  );
  let latest: Promise<unknown> = Promise.resolve();

  server.setRequestHandler("tools/list", () => ({
    tools: caller.toolbox.all.map(specOf).map(({ name, description, schema }) => (
      { name, description, inputSchema: schema as Tool["inputSchema"] }
    )),
  }));
  server.setRequestHandler("tools/call", ({ params: { name, arguments: given = {} } }, { mcpReq }) => {
    const result = latest.then(async () => {
      const call = await prepareCall({ type: "tool_call", id: String(mcpReq.id), name, input: given }, caller);
      return resultOf("status" in call ? call : await runCall(call, caller, { signal: mcpReq.signal, update() {} }));
    });
    latest = result.catch(() => {});
    return result;
  });

  // The transport drops its calls when its input ends, so it is never told of that.
  const messages = input.pipe(new PassThrough(), { end: false });
  const ended = new Promise<void>((resolve) => {
    server.onclose = resolve;
    signal.addEventListener("abort", () => resolve());
    input.once("end", async () => {
      await nextTurn();
      await latest;
      resolve(nextTurn());
    });
  });
  await server.connect(new StdioServerTransport(messages, output));
  await ended;
  await server.close();
  await latest;
  await Promise.all([caller.hooks?.close?.(), caller.toolEnv.close()]);
}

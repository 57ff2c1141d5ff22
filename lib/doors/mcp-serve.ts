// `mercury mcp serve`: the built-in tools, for another agent, under the saved rules.
import { type CallToolResult, Server, type Tool } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
import { PassThrough, type Readable, type Writable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { openGuard } from "../permissions/guard.ts";
import { VERSION } from "../protocol/version.ts";
import { openSettings } from "../settings/settings.ts";
import { askUser } from "../tools/ask-user.ts";
import { builtinTools } from "../tools/builtin.ts";
import { type Caller, prepareCall, runCall, type Settled } from "../tools/run-call.ts";
import { todoWrite } from "../tools/todos.ts";
import { openToolEnv } from "../tools/tool-env.ts";
import { specOf, Toolbox } from "../tools/toolbox.ts";
import type { Place } from "../workspace/place.ts";
import { toolEnvOptionsFor } from "./desk-options.ts";
import { chooseSession, openTranscript } from "./open-transcript.ts";

interface Pipes {
  input: Readable;
  output: Writable;
  warn(text: string): void;
  signal: AbortSignal;
}

/** Tools, rules and a tool environment with no model, and nobody to ask. */
async function openCaller(place: Place, warn: Pipes["warn"]): Promise<Caller> {
  const settings = openSettings(place, { warn });
  if (settings.leftOut) warn(settings.leftOut.notice);
  const transcript = openTranscript(place, chooseSession(place, {}), false, { show() {}, echo: false, partial: false });
  const toolEnvOptions = await toolEnvOptionsFor({ place, options: {}, settings, transcript }, false);
  const { scratch, spillFolder, sandbox } = toolEnvOptions;
  const guard = openGuard({ place, settings, scratch, readable: [spillFolder], interactive: false });
  const tools = builtinTools({ lean: false, sandboxed: sandbox !== undefined, editsByPatch: false })
    .filter((tool) => tool !== askUser && tool !== todoWrite);
  return {
    guard,
    toolEnv: openToolEnv({
      ...toolEnvOptions,
      mayRead: (path) => guard.mayRead(path),
      mayQuote: (path) => guard.mayQuote(path),
    }),
    toolbox: new Toolbox(() => tools, { guard, lean: true }),
    features: [],
    ask: () => Promise.resolve(undefined),
  };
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
  await caller.toolEnv.close();
}

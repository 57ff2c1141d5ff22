// A program's own functions as tools, served to Mercury as an MCP server on loopback.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../protocol/errors.ts";
import type { JsonObject } from "../protocol/messages.ts";
import { CODES } from "../protocol/peer.ts";
import { VERSION } from "../protocol/version.ts";
import { MercurySchemaError } from "./errors.ts";
import { type AnySchema, jsonSchemaOf, parse } from "./schemas.ts";

const SERVER = "sdk-tools";
const MCP_VERSION = "2025-06-18";

export interface CustomTool<Input = JsonObject> {
  name: string;
  description: string;
  /** The schema of an object. `run` gets only input that fits it. */
  input?: AnySchema<Input>;
  /** Lets its calls run side by side. They still need permission. */
  readOnly?: boolean;
  /** The model reads a string as it is, any other value as JSON, and whatever is thrown as a failure. */
  run(input: Input, call: { signal: AbortSignal }): unknown;
}

/** A tool of whatever input. */
export type AnyTool = Omit<CustomTool<never>, "input"> & { input?: AnySchema };

export interface ToolServer extends AsyncDisposable {
  /** For the option `mcp`. It is a private file, so that its token shows in no list of processes. */
  mcp: string[];
  /** The names that the model and the rules know, such as `mcp__sdk-tools__add`. */
  names: string[];
  close(): Promise<void>;
}

/** Types a tool by its input's schema. */
export function defineTool<Input = JsonObject>(tool: CustomTool<Input>): CustomTool<Input> {
  if (/^[\w-]{1,48}$/.test(tool.name)) return tool;
  throw new MercurySchemaError(
    `Cannot name a tool "${tool.name}": use up to 48 letters, digits, hyphens and underscores`,
  );
}

interface Message {
  id?: string | number;
  method?: string;
  params?: { name?: string; arguments?: JsonObject; requestId?: string | number };
}

async function callTool(tool: AnyTool | undefined, input: JsonObject, signal: AbortSignal) {
  try {
    if (!tool) throw new Error("There is no such tool");
    const value = await tool.run(await parse(tool.input ?? {}, input) as never, { signal });
    return { content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) ?? "Done." }] };
  } catch (error) {
    return {
      content: [{
        type: "text",
        text: typeof error === "object" && !(error instanceof Error) ? JSON.stringify(error) : messageOf(error),
      }],
      isError: true,
    };
  }
}

/** Answers MCP messages. Each session that connects gets an id, since the ids of their requests overlap. */
function responder(tools: AnyTool[]) {
  const running = new Map<string, AbortController>();
  const listing = tools.map(({ name, description, input, readOnly = false }) => (
    {
      name,
      description,
      inputSchema: { type: "object", ...input && jsonSchemaOf(input) },
      annotations: { readOnlyHint: readOnly },
    }
  ));

  return async ({ id, method, params = {} }: Message, session: string, call: AbortController): Promise<JsonObject> => {
    if (method === "notifications/cancelled") running.get(`${session} ${params.requestId}`)?.abort();
    if (method === "ping") return { result: {} };
    if (method === "tools/list") return { result: { tools: listing } };
    if (method === "initialize") {
      const serverInfo = { name: SERVER, version: VERSION };
      return { result: { protocolVersion: MCP_VERSION, capabilities: { tools: {} }, serverInfo } };
    }
    if (method !== "tools/call") {
      return { error: { code: CODES.unknownMethod, message: `There is no method "${method}"` } };
    }
    running.set(`${session} ${id}`, call);
    const result = await callTool(tools.find(({ name }) => name === params.name), params.arguments ?? {}, call.signal);
    running.delete(`${session} ${id}`);
    return { result };
  };
}

/**
 * Serves tools until `close`, to any number of sessions. For one session, the option `tools` does this.
 *
 * ```ts
 * await using tools = await serveTools([defineTool({ name: "now", description: "The time", run: () => new Date() })]);
 * await using session = await connect({ mcp: tools.mcp, allowedTools: tools.names });
 * ```
 */
export async function serveTools(tools: AnyTool[]): Promise<ToolServer> {
  const twice = tools.find(({ name }, index) => tools.findIndex((other) => other.name === name) < index);
  if (twice) throw new MercurySchemaError(`Cannot serve two tools named "${twice.name}": rename one`);
  const [{ createServer }, { json }] = await Promise.all([import("node:http"), import("node:stream/consumers")]);
  const authorization = `Bearer ${crypto.randomUUID()}`;
  const respond = responder(tools);

  const server = createServer(async (request: IncomingMessage, response) => {
    if (request.headers.authorization !== authorization) return response.writeHead(401).end();
    if (request.method !== "POST") return response.writeHead(405).end();
    const message = await json(request).catch(() => undefined) as Message | undefined;
    if (!message?.method) return response.writeHead(400).end();
    const session = String(request.headers["mcp-session-id"] ?? crypto.randomUUID());
    const call = new AbortController();
    response.once("close", () => response.writableEnded || call.abort());
    const answer = await respond(message, session, call);
    if (message.id === undefined) return response.writeHead(202).end();
    response.writeHead(200, { "content-type": "application/json", "mcp-session-id": session })
      .end(JSON.stringify({ jsonrpc: "2.0", id: message.id, ...answer }));
  });
  await new Promise<void>((resolve, reject) => server.once("error", reject).listen(0, "127.0.0.1", resolve));

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
  const folder = mkdtempSync(join(tmpdir(), "mercury-tools-"));
  const file = join(folder, "mcp.json");
  writeFileSync(file, JSON.stringify({ mcpServers: { [SERVER]: { type: "http", url, headers: { authorization } } } }));

  function close(): Promise<void> {
    rmSync(folder, { recursive: true, force: true });
    return new Promise((resolve) => server.close(() => resolve()).closeAllConnections());
  }
  return {
    mcp: [file],
    names: tools.map(({ name }) => `mcp__${SERVER}__${name}`),
    close,
    [Symbol.asyncDispose]: close,
  };
}

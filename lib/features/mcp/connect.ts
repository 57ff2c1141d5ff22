// The only way to a live MCP client. The SDK loads with this file.
import { Client, type ElicitResult, type Transport } from "@modelcontextprotocol/client";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/client/validators/cf-worker";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Elicitor } from "../../protocol/methods/mcp.ts";
import { VERSION } from "../../protocol/version.ts";
import type { Env, Place } from "../../workspace/place.ts";
import { commandOf, type Entry } from "./entry.ts";
import type { Challenge } from "./oauth.ts";
import { StdioTransport } from "./stdio-transport.ts";
import { type Watch, WatchedTransport } from "./watched-transport.ts";

export interface Wiring {
  name: string;
  /** With its references filled in. */
  entry: Entry;
  place: Place;
  cwd: string;
  env: Env;
  signal: AbortSignal;
  elicitor?: Elicitor;
  onChallenge(challenge: Challenge): void;
  onListChanged(): void;
}

/** A client and the transport for it, not yet connected. */
export interface Link {
  client: Client;
  transport: WatchedTransport;
}

async function transportFor(wiring: Wiring, watch: Watch): Promise<Transport> {
  const { entry, cwd, env } = wiring;
  if (entry.type !== "stdio") return (await import("./remote-transport.ts")).remoteTransport(entry, wiring, watch);
  return new StdioTransport(
    commandOf(entry),
    { cwd: resolve(cwd, entry.cwd ?? "."), env: { ...env, ...entry.env } },
    watch,
  );
}

export async function linkTo(wiring: Wiring): Promise<Link> {
  const { name: server, elicitor, place } = wiring;
  const client = new Client(
    { name: "mercury", version: VERSION },
    {
      capabilities: { elicitation: { form: {}, url: {} }, roots: {} },
      jsonSchemaValidator: new CfWorkerJsonSchemaValidator(),
      logger: { debug() {}, warn() {} },
    },
  );

  client.setRequestHandler("roots/list", () => ({ roots: [{ uri: pathToFileURL(place.cwd).href }] }));
  client.setRequestHandler("elicitation/create", async ({ params }, { mcpReq }) => {
    const wanted = params.mode === "url"
      ? { mode: params.mode, url: params.url, elicitation_id: params.elicitationId }
      : { mode: "form" as const, schema: params.requestedSchema };
    const answer = await elicitor?.request({ server, message: params.message, ...wanted }, mcpReq.signal);
    return (answer ?? { action: "cancel" }) as ElicitResult;
  });
  client.setNotificationHandler(
    "notifications/elicitation/complete",
    ({ params }) => elicitor?.complete({ server, elicitation_id: params.elicitationId }),
  );
  client.setNotificationHandler("notifications/tools/list_changed", wiring.onListChanged);
  client.setNotificationHandler("notifications/prompts/list_changed", wiring.onListChanged);
  return { client, transport: await WatchedTransport.open((watch) => transportFor(wiring, watch)) };
}

import { serve } from "@hono/node-server";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { MercuryError, messageOf } from "../../protocol/errors.ts";
import { urlHost } from "../../workspace/loopback.ts";
import type { Client } from "./clients.ts";
import { isSameSecret } from "./secrets.ts";
import { signInRoutes } from "./sign-in.ts";
import { serverFor, type Service } from "./tools.ts";

const MAX_FORM_BYTES = 16 * 1024;

interface Listening {
  /** A loopback address. */
  bind: string;
  port: number;
  /** The addresses that a tunnel or a proxy serves it at. */
  origins: string[];
  /** Hears the address, once it listens. */
  onListening(url: string): void;
}

/** `origins` are all the addresses that the server goes by. A request for any other host, or from any other page, is refused. */
function routes(clients: Client[], service: Service, origins: URL[]): Hono {
  const tokens = new Map(clients.flatMap((client) => (client.token ? [[client.token, client] as const] : [])));
  const hasSignIn = clients.some(({ oauth }) => oauth);
  const originOf = ({ req }: Context) => origins.find(({ host }) => host === req.header("host")?.toLowerCase())?.origin;
  const handler = createMcpHandler(({ authInfo, requestInfo }) =>
    serverFor(clients.find(({ name }) => name === authInfo?.clientId)!, service, requestInfo?.signal)
  );

  const app = new Hono().use(async (context, next) => {
    const from = context.req.header("origin");
    if (!originOf(context)) return context.text("This server does not go by that Host; see --origin.", 403);
    if (from !== undefined && !origins.some(({ origin }) => origin === from)) {
      return context.text("This server takes no requests from that Origin; see --origin.", 403);
    }
    await next();
  });

  app.all("/mcp", (context) => {
    const [, token = ""] = /^Bearer +(\S+)$/i.exec(context.req.header("authorization") ?? "") ?? [];
    const [, client] = [...tokens].find(([known]) => isSameSecret(token, known)) ?? [];
    if (client) return handler.fetch(context.req.raw, { authInfo: { token, clientId: client.name, scopes: [] } });
    const metadata = `, resource_metadata="${originOf(context)}/.well-known/oauth-protected-resource/mcp"`;
    const challenge = `Bearer error="invalid_token"${hasSignIn ? metadata : ""}`;
    return context.json({ error: "invalid_token" }, 401, { "www-authenticate": challenge });
  });

  if (!hasSignIn) return app;
  const signIn = signInRoutes(clients, {
    originOf: (context) => originOf(context)!,
    tell: service.warn,
    admit: (token, client) => tokens.set(token, client),
  });
  return app.use(bodyLimit({ maxSize: MAX_FORM_BYTES })).route("/", signIn);
}

/** Serves `/mcp` until the service's signal. */
export async function overHttp(clients: Client[], service: Service, listening: Listening): Promise<void> {
  const { bind, port } = listening;
  const origins = listening.origins.map((origin) => new URL(origin));
  const { fetch } = routes(clients, service, origins);
  const server = serve({ fetch, hostname: bind, port, overrideGlobalObjects: false }) as Server;
  await once(server, "listening").catch((error) => {
    throw new MercuryError(`Cannot listen on port ${port} of ${bind}: ${messageOf(error)}; give another --port`);
  });
  const hosts = [urlHost(bind), "localhost"];
  const own = hosts.map((host) => new URL(`http://${host}:${(server.address() as AddressInfo).port}`));
  origins.push(...own);
  listening.onListening(`${own[0]!.origin}/mcp`);

  if (!service.signal.aborted) await once(service.signal, "abort");
  server.close();
  server.closeAllConnections();
}

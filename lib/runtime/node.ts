import process from "node:process";
import { nodeBasics } from "./node-basics.ts";
import type { Route, Runtime } from "./runtime.ts";
import { trusted } from "./trusted.ts";

async function transport(route: Route): Promise<object> {
  const { Agent, ProxyAgent } = await import("undici");
  const tls = await trusted(route);
  const patient = { headersTimeout: 0, bodyTimeout: 0 };
  if (!route.proxy) return { dispatcher: new Agent({ ...patient, connect: tls }) };
  return {
    dispatcher: new ProxyAgent({ ...patient, uri: route.proxy, proxyTunnel: false, requestTls: tls, proxyTls: tls }),
  };
}

export const runtime: Runtime = {
  name: "node",
  selfCommand: () => process.argv.slice(0, 2),
  // Node sets the pipe's mode when it first makes the stream, and puts it back at exit.
  unblockOutput: (descriptor) => void (descriptor === 1 ? process.stdout : process.stderr),
  transport,
  ...nodeBasics,
};

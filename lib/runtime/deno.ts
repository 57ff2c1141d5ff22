import { fileURLToPath } from "node:url";
import { C_LIBRARY } from "./c-library.ts";
import { nodeBasics } from "./node-basics.ts";
import type { CFunction, Route, Runtime } from "./runtime.ts";

function transport({ url, proxy, extraCertificates }: Route): object {
  // Deno has no option for "no proxy". It reads the process's NO_PROXY, once, as a client is made.
  const before = Deno.env.get("NO_PROXY");
  Deno.env.set("NO_PROXY", proxy ? "" : url.hostname.replace(/[[\]]/g, ""));
  try {
    const caCerts = extraCertificates ? [extraCertificates] : [];
    return { client: Deno.createHttpClient({ proxy: proxy ? { url: proxy } : undefined, caCerts }) };
  } finally {
    if (before === undefined) Deno.env.delete("NO_PROXY");
    else Deno.env.set("NO_PROXY", before);
  }
}

export const runtime: Runtime = {
  name: "deno",
  selfCommand: () => [Deno.execPath(), "run", "-A", fileURLToPath(Deno.mainModule)],
  transport,
  cFunction: (name, parameters) =>
    C_LIBRARY
      ? Deno.dlopen(C_LIBRARY, { [name]: { parameters, result: "i32" } }).symbols[name] as CFunction
      : undefined,
  ...nodeBasics,
};

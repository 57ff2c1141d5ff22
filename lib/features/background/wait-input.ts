import * as v from "valibot";
import type { Effect } from "../../permissions/effects.ts";
import { urlHost } from "../../workspace/loopback.ts";
import type { Check } from "./service-input.ts";

export const waitInput = v.object({
  id: v.optional(v.string()),
  until: v.optional(v.union([v.string(), v.number()])),
  timeout: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(3_600_000)), 600_000),
});

export type WaitInput = v.InferOutput<typeof waitInput>;

/** A bare word ahead of the colon would be a pattern, such as `error:404`. */
const HOST_AND_PORT = /^(?:(localhost|\d+(?:\.\d+){3}|\[[\da-f:]+\])?:|port )?(\d{1,5})$/i;

/** The port or address that `until` names, unless it is a pattern. */
export function addressIn({ until = "" }: WaitInput): Check | undefined {
  const text = String(until).trim();
  if (/^https?:\/\/\S+$/i.test(text) && URL.canParse(text)) return { kind: "http", url: text };
  const [, written = "localhost", port] = HOST_AND_PORT.exec(text) ?? [];
  const host = written.replace(/[[\]]/g, "");
  if (!port || Number(port) < 1 || Number(port) > 65535 || !urlHost(host)) return undefined;
  return { kind: "tcp", port: Number(port), host: host === "localhost" ? undefined : host };
}

export async function waitEffects(input: WaitInput): Promise<Effect[]> {
  const address = addressIn(input);
  const probes = address ? (await import("./readiness.ts")).checkEffects(address) : [];
  return [{ kind: "use", harmless: true }, ...probes];
}

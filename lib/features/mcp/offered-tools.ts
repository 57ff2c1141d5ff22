// Listing and calling a server's tools. The SDK's own ways refuse a whole list over one odd tool, and a whole result
// over one odd field, though the call has run by then.
import type { Client, RequestOptions } from "@modelcontextprotocol/client";
import * as v from "valibot";
import { isJsonObject, type JsonObject } from "../../protocol/messages.ts";

const MOST_PAGES = 200;

const words = v.fallback(v.optional(v.string()), undefined);
const isObjectSchema = (schema: unknown) =>
  isJsonObject(schema) && [schema.type ?? "object"].flat().some((type) => /^object$/i.test(String(type)));

const OfferedSchema = v.object({
  name: v.pipe(v.string("it has no name"), v.nonEmpty("it has no name")),
  title: words,
  description: words,
  inputSchema: v.nullish(v.custom<JsonObject>(isObjectSchema, "its inputSchema does not describe an object"), {}),
  annotations: v.fallback(v.optional(v.object({ readOnlyHint: v.optional(v.unknown()) })), undefined),
}, "it has no name");

export type Offered = v.InferOutput<typeof OfferedSchema>;

const Page = v.object({ tools: v.nullish(v.array(v.unknown()), []), nextCursor: words });

/** The tools that can be used, and why each of the others cannot. */
export async function listTools(client: Client, options: RequestOptions) {
  const tools = new Map<string, Offered>();
  const skipped: string[] = [];
  const cursors = new Set<string | undefined>([undefined]);
  for (const cursor of cursors) {
    const page = await client.request({ method: "tools/list", params: { cursor } }, Page, options);
    for (const written of page.tools) {
      const { success, output, issues } = v.safeParse(OfferedSchema, written);
      if (success) tools.set(output.name, output);
      else skipped.push(`${JSON.stringify(Object(written).name ?? "")}, since ${issues[0].message}`);
    }
    if (page.nextCursor && cursors.size < MOST_PAGES) cursors.add(page.nextCursor);
  }
  return { tools: [...tools.values()], skipped };
}

export function callTool(client: Client, name: string, input: JsonObject, options: RequestOptions) {
  return client.request({ method: "tools/call", params: { name, arguments: input } }, v.looseObject({}), options);
}

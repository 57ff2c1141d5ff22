import type { ContentBlock } from "@modelcontextprotocol/client";
import * as v from "valibot";
import { attempt } from "../../protocol/errors.ts";
import { isJsonObject, type JsonObject } from "../../protocol/messages.ts";
import { isSame } from "../../settings/tree.ts";

const mimeType = v.fallback(v.string(), "binary data");
const Block = v.variant("type", [
  v.object({ type: v.literal("text"), text: v.string() }),
  v.object({ type: v.picklist(["image", "audio"]), data: v.string(), mimeType }),
  v.object({ type: v.literal("resource_link"), uri: v.string(), name: v.fallback(v.string(), "") }),
  v.object({
    type: v.literal("resource"),
    resource: v.union([v.object({ text: v.string() }), v.object({ blob: v.string(), mimeType })]),
  }),
]);

const asText = (value: unknown): ContentBlock => (
  { type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }
);

/** Most servers send their data twice, and some wrap the second copy in an object with one field. */
function repeats(data: unknown, written: unknown[], blocks: ContentBlock[]): boolean {
  const texts = blocks.flatMap((block) => (block.type === "text" ? [block.text] : []));
  const values = texts.map((text) => attempt(() => JSON.parse(text)) ?? text);
  const inner = isJsonObject(data) && Object.keys(data).length === 1 ? Object.values(data) : [];
  return [data, ...inner].some((form) =>
    [...texts, ...values, texts, values, written].some((said) => isSame(form, said))
  );
}

/** All that a call's result says, once. What is of no known shape is given as JSON. */
export function blocksOf({ content, structuredContent, isError: _, _meta, ...rest }: JsonObject): ContentBlock[] {
  const written: unknown[] = [content ?? []].flat();
  const blocks = written.map((block) => {
    const known = v.safeParse(Block, block);
    return known.success ? known.output as ContentBlock : asText(block);
  });
  const data = structuredContent ?? (blocks.length === 0 && Object.keys(rest).length > 0 ? rest : undefined);
  const isNews = data !== undefined && (blocks.length === 0 || !repeats(data, written, blocks));
  return isNews ? [...blocks, asText(data)] : blocks;
}

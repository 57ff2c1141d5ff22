import type { ContentBlock, ReadResourceResult } from "@modelcontextprotocol/client";
import { Buffer } from "node:buffer";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../protocol/errors.ts";
import { type Part, textPart } from "../../protocol/messages.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";

const MOST_IMAGES = 10;

/** Bytes go to a file. An image is shown too, checked and shrunk as Read does it, so that no provider refuses it. */
async function binaryParts(base64: string, mimeType = "binary data", toolEnv: ToolEnv): Promise<Part[]> {
  const bytes = Buffer.from(base64, "base64");
  const format = (await import("../../workspace/images/formats.ts")).imageFormatOf(bytes);
  const file = join(toolEnv.scratch, `mcp-${crypto.randomUUID().slice(0, 8)}.${format?.name ?? "bin"}`);
  mkdirSync(toolEnv.scratch, { recursive: true });
  writeFileSync(file, bytes);
  if (!format) return [textPart(`[${bytes.length} bytes of ${mimeType}, saved as ${file}]`)];
  const { readImage } = await import("../../tools/files/read-image.ts");
  try {
    return (await readImage(file, format, toolEnv)).content;
  } catch (error) {
    return [textPart(messageOf(error))];
  }
}

function resourceParts(resource: ReadResourceResult["contents"][number], toolEnv: ToolEnv): Part[] | Promise<Part[]> {
  return "text" in resource ? [textPart(resource.text)] : binaryParts(resource.blob, resource.mimeType, toolEnv);
}

function blockParts(block: ContentBlock, toolEnv: ToolEnv): Part[] | Promise<Part[]> {
  switch (block.type) {
    case "text":
      return [textPart(block.text)];
    case "image":
    case "audio":
      return binaryParts(block.data, block.mimeType, toolEnv);
    case "resource":
      return resourceParts(block.resource, toolEnv);
    case "resource_link":
      return [textPart(`[Resource ${block.name}, for ReadMcpResource: ${block.uri}]`)];
  }
}

/** What a server sent, as the model can read it: one text, which is bounded as a whole, and then the images. */
export async function partsOf(
  blocks: ContentBlock[],
  toolEnv: ToolEnv,
  mask: (text: string) => string,
): Promise<Part[]> {
  const parts = (await Promise.all(blocks.map(async (block) => await blockParts(block, toolEnv)))).flat();
  const texts = parts.flatMap((part) => (part.type === "text" ? [part.text] : []));
  const images = parts.filter((part) => part.type === "image");
  if (images.length > MOST_IMAGES) texts.push(`[${images.length - MOST_IMAGES} more images are in ${toolEnv.scratch}]`);
  const text = mask(texts.join("\n")).toWellFormed();
  if (images.length === 0) return [textPart(text.trim() ? text : "(no content)")];
  return [...text.trim() ? [textPart(text)] : [], ...images.slice(0, MOST_IMAGES)];
}

// Tools for a model that has no support for them: it is told to write its calls, which `mendReply` then finds in its text.
import { type Block, textOf, textPart, type ToolMessage, type ToolSpec } from "../../protocol/messages.ts";
import type { Codec } from "./codec.ts";

const OPEN = "<tool_call>";
const CLOSE = "</tool_call>";

function instructions(tools: readonly ToolSpec[]): string {
  return [
    "You can use these tools:",
    ...tools.map(({ name, description, schema }) => JSON.stringify({ name, description, parameters: schema })),
    "To use one, write this and end your reply. The result comes in the next message.",
    `${OPEN}{"name": "the tool's name", "arguments": {"a parameter": "its value"}}${CLOSE}`,
  ].join("\n");
}

function asText(block: Block): Block {
  if (block.type !== "tool_call") return block;
  return textPart(OPEN + JSON.stringify({ name: block.name, arguments: block.input }) + CLOSE);
}

const resultText = ({ tool, content }: ToolMessage) =>
  textPart(`<tool_response name="${tool}">\n${textOf(content)}\n</tool_response>`);

/** The same wire, with tools, calls and results all written as text. */
export function withPromptedTools(codec: Codec): Codec {
  return {
    ...codec,
    imagesInResults: undefined,
    forbidTools: undefined,
    body({ system, tools, ...rest }) {
      const prompt = tools.length > 0 ? `${system}\n\n${instructions(tools)}` : system;
      return codec.body({ ...rest, system: prompt, tools: [] });
    },
    user: (parts) => codec.user(parts),
    assistant: (blocks) => codec.assistant(blocks.map(asText)),
    results: (results) => codec.user(results.map(resultText)),
  };
}

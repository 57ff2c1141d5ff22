import type { Prompt } from "@modelcontextprotocol/client";
import type { Command } from "../../agent/agent.ts";
import { MercuryError } from "../../protocol/errors.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { partsOf } from "./content.ts";
import type { Server } from "./server.ts";

/** One word or quoted phrase for each argument, in order. The last takes all that is left. */
function argumentsFor(command: string, { arguments: wanted = [] }: Prompt, text: string): Record<string, string> {
  const words = [...text.matchAll(/"([^"]*)"|\S+/g)];
  const values = wanted.flatMap(({ name, required }, index) => {
    const word = words[index];
    if (!word && required) {
      const usage = wanted.map((each) => (each.required ? `<${each.name}>` : `[${each.name}]`)).join(" ");
      throw new MercuryError(`Cannot run /${command} without its ${name}: write /${command} ${usage}`);
    }
    if (!word) return [];
    const takesTheRest = index === wanted.length - 1 && words.length > wanted.length;
    return [[name, takesTheRest ? text.slice(word.index) : word[1] ?? word[0]]];
  });
  return Object.fromEntries(values);
}

/** A server's prompts, as slash commands. */
export function promptCommands(server: Server, toolEnv: ToolEnv): Command[] {
  return [...server.prompts].map(([name, prompt]) => ({
    name,
    summary: prompt.description ?? `a prompt of ${server.name}`,
    async run(text, signal) {
      const params = { name: prompt.name, arguments: argumentsFor(name, prompt, text) };
      const { messages } = await server.use((client) => client.getPrompt(params, { signal }));
      const blocks = messages.map(({ content }) => content);
      return { prompt: await partsOf(blocks, toolEnv, (text) => toolEnv.mask(server.mask(text))) };
    },
  }));
}

import type { Tool as Offered } from "@modelcontextprotocol/client";
import * as v from "valibot";
import type { ToolSpec } from "../../protocol/messages.ts";
import { type CallContext, fail, type Tool } from "../../tools/tool.ts";
import { partsOf } from "./content.ts";
import type { Server } from "./server.ts";

/** How long a call may go without a sign of progress. */
const SILENCE_MS = 30 * 60_000;
const PROGRESS_EVERY_MS = 100;
const LONGEST_DESCRIPTION = 4000;

/** A server's tool as the model is told of it. */
export function specOfOffered(name: string, { description, title, inputSchema }: Offered): ToolSpec {
  const { $schema: _, ...schema } = inputSchema;
  return { name, description: (description || title || name).slice(0, LONGEST_DESCRIPTION).toWellFormed(), schema };
}

function progressTo({ progress: show, toolEnv }: CallContext, server: Server) {
  let shownAt = -Infinity;
  return ({ progress, total, message }: { progress: number; total?: number; message?: string }) => {
    if (performance.now() - shownAt < PROGRESS_EVERY_MS) return;
    shownAt = performance.now();
    show({ source: "mcp", progress, total, line: message && toolEnv.mask(server.mask(message)).slice(0, 200) });
  };
}

/** The tool that calls a server. The server checks the input, and its annotations never spare an ask. */
export function serverTool(server: Server, spec: ToolSpec, deferred: boolean): Tool {
  return {
    ...spec,
    deferred,
    input: v.looseObject({}),
    get concurrent() {
      return server.tools.get(spec.name)?.annotations?.readOnlyHint === true;
    },
    effects: () => [{ kind: "use" }],
    async run(input, context) {
      const { signal, toolEnv } = context;
      const result = await server.use(async (client) => {
        const name = server.tools.get(spec.name)?.name;
        if (name === undefined) return undefined;
        const onprogress = progressTo(context, server);
        const options = { signal, onprogress, timeout: SILENCE_MS, resetTimeoutOnProgress: true };
        return await client.callTool({ name, arguments: input }, options);
      });
      if (!result) {
        return fail(`The server "${server.name}" no longer has this tool. Look for another with ToolSearch.`);
      }
      const { content, structuredContent, isError } = result;
      const isOnlyStructured = structuredContent !== undefined && !content.some(({ type }) => type === "text");
      const data = isOnlyStructured ? [{ type: "text" as const, text: JSON.stringify(structuredContent) }] : [];
      const parts = await partsOf([...data, ...content], toolEnv, (text) => server.mask(text));
      return { status: isError ? "error" : "ok", content: parts };
    },
  };
}

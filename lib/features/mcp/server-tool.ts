import * as v from "valibot";
import type { ToolSpec } from "../../protocol/messages.ts";
import { portableTool } from "../../providers/wires/portable-tool.ts";
import { type CallContext, fail, type Tool } from "../../tools/tool.ts";
import { partsOf } from "./content.ts";
import { withOwnNames, withPlainNames } from "./field-names.ts";
import { callTool, type Offered } from "./offered-tools.ts";
import type { Server } from "./server.ts";
import { Silence } from "./silence.ts";
import { blocksOf } from "./tool-result.ts";

/** The SDK insists on a limit of its own, and this is the longest that a timer takes. */
const NEVER_MS = 2 ** 31 - 1;
const PROGRESS_EVERY_MS = 100;
const LONGEST_DESCRIPTION = 4000;

/** A server's tool as the model is told of it. */
export function specOfOffered(name: string, { description, title, inputSchema }: Offered): ToolSpec {
  const summary = (description || title || name).slice(0, LONGEST_DESCRIPTION).toWellFormed();
  return portableTool({ name, description: summary, schema: withPlainNames(inputSchema) });
}

function progressTo({ progress: show, toolEnv }: CallContext, server: Server, silence: Silence) {
  let shownAt = -Infinity;
  return ({ progress, total, message }: { progress: number; total?: number; message?: string }) => {
    silence.reset();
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
        const offered = server.tools.get(spec.name);
        if (!offered) return undefined;
        using silence = new Silence({
          limitMs: server.silenceMs,
          isExcused: () => server.isAsking,
          show: (line) => context.progress({ source: "mcp", line }),
        });
        const onprogress = progressTo(context, server, silence);
        const options = { signal: AbortSignal.any([signal, silence.signal]), onprogress, timeout: NEVER_MS };
        return await callTool(client, offered.name, withOwnNames(input, offered.inputSchema), options)
          .catch((error) => Promise.reject(silence.signal.reason ?? error));
      });
      if (!result) {
        return fail(`The server "${server.name}" no longer has this tool. Look for another with ToolSearch.`);
      }
      const parts = await partsOf(blocksOf(result), toolEnv, (text) => server.mask(text));
      return { status: result.isError === true ? "error" : "ok", content: parts };
    },
  };
}

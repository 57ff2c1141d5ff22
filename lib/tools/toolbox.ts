import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import type { Guard } from "../permissions/guard.ts";
import type { JsonObject, ToolCall, ToolSpec } from "../protocol/messages.ts";
import { defineTool, fail, ok, type Tool } from "./tool.ts";
import { TRAITS } from "./traits.ts";

const MATCHES_SHOWN = 5;
const specs = new WeakMap<Tool, ToolSpec>();

/** A tool as the model is told of it. */
export function specOf(tool: Tool): ToolSpec {
  let spec = specs.get(tool);
  if (!spec) {
    const schema: JsonObject = {
      ...(tool.schema ?? toJsonSchema(tool.input, { typeMode: "input", errorMode: "ignore" })),
    };
    delete schema.$schema;
    spec = { name: tool.name, description: tool.description, schema };
    specs.set(tool, spec);
  }
  return spec;
}

/** Never runs: `unwrap` turns each call of it into a call of the tool that it names. */
const invoke = defineTool({
  name: "ToolCall",
  description: "Call a tool whose schema you got from ToolSearch.",
  input: v.object({ name: v.string(), input: v.record(v.string(), v.unknown()) }),
  schema: {
    type: "object",
    properties: { name: { type: "string" }, input: { type: "object" } },
    required: ["name", "input"],
  },
  effects: () => [],
  run: () => fail("ToolCall cannot call itself: name the tool that you want"),
});

/** The call that a `ToolCall` stands for, or any other call as it is. */
export function unwrap<Call extends Pick<ToolCall, "name" | "input">>(call: Call): Call {
  if (call.name !== invoke.name) return call;
  const parsed = v.safeParse(invoke.input, { input: {}, ...call.input });
  return parsed.success
    ? { ...call, name: String(parsed.output.name), input: parsed.output.input as JsonObject }
    : call;
}

function search(tools: Tool[], query: string): Tool[] {
  const named = /^select:(.*)/s.exec(query)?.[1]?.split(",").map((name) => name.trim());
  if (named) return tools.filter((tool) => named.includes(tool.name));
  const words = query.toLowerCase().split(/[^\p{L}\p{N}]+/u).filter(Boolean);
  const hits = (text: string) => words.filter((word) => text.toLowerCase().includes(word)).length;
  return tools
    .map((tool) => ({ tool, score: 3 * hits(tool.name) + hits(tool.description) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MATCHES_SHOWN)
    .map(({ tool }) => tool);
}

interface ToolboxOptions {
  guard: Pick<Guard, "withholds">;
  /** The names of the only tools to offer. */
  only?: string[];
  /** Leaves out the two fixed tools for as long as nothing is deferred. */
  lean?: boolean;
  /** While this holds, few tools are listed and there is no search. The others still answer to their names. */
  isSmall?(): boolean;
  /** Where the shell is, from the folder that the file tools start at. */
  shellPath?(): string;
}

/** An agent's tools. Deferred ones come and go behind two fixed tools, so the list in a request never changes. */
export class Toolbox {
  readonly #search = defineTool({
    ...TRAITS.ToolSearch,
    description: "Get the schemas of tools that are not listed, by keywords or by \"select:Name,Other\".",
    input: v.object({ query: v.string() }),
    effects: () => [],
    run: ({ query }) => {
      // A model may ask by name for a tool that it has already, and must not hear that there is none.
      const found = search(query.startsWith("select:") ? [...this.deferred, ...this.listed] : this.deferred, query);
      if (found.length === 0) {
        return fail(`No tool matches "${query}". Try other words, or use the tools that you have.`);
      }
      return ok(`Call these through ToolCall.\n${found.map((tool) => JSON.stringify(specOf(tool))).join("\n")}`);
    },
  });

  /** Decided when a tool is first seen, because a rule that comes later must not change the list. It still refuses. */
  readonly #withheld = new Map<string, ReturnType<Guard["withholds"]>>();

  constructor(private readonly available: () => Tool[], private readonly options: ToolboxOptions) {}

  get all(): Tool[] {
    const tools = this.available().filter((tool) => this.#offers(tool));
    if (this.options.isSmall?.()) return tools;
    return this.options.lean && !tools.some((tool) => tool.deferred) ? tools : [...tools, this.#search, invoke];
  }

  get shellPath(): string {
    return this.options.shellPath?.() ?? "";
  }

  get listed(): Tool[] {
    const { isSmall, only } = this.options;
    if (!isSmall?.()) return this.all.filter((tool) => !tool.deferred);
    return this.all.filter(({ name, shortForm, essential, deferred }) =>
      shortForm || essential || only || (name.startsWith("mcp__") && !deferred)
    );
  }

  get deferred(): Tool[] {
    return this.available().filter((tool) => tool.deferred && this.#offers(tool));
  }

  /** The tools that a deny rule takes away by naming them bare. */
  get withheld(): { tool: string; rule: string; source: string }[] {
    return this.available().flatMap(({ name }) => {
      const denial = this.#denialOf(name);
      return denial ? [{ tool: name, ...denial }] : [];
    });
  }

  find(name: string): Tool | undefined {
    const offered = this.available().find((tool) => tool.name === name && this.#offers(tool));
    return offered ?? this.all.find((tool) => tool.name === name);
  }

  #offers({ name, essential }: Tool): boolean {
    const { only } = this.options;
    return (!only || essential || only.includes(name)) && !this.#denialOf(name);
  }

  #denialOf(name: string) {
    if (!this.#withheld.has(name)) this.#withheld.set(name, this.options.guard.withholds(name));
    return this.#withheld.get(name);
  }
}

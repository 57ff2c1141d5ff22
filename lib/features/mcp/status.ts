import type { McpState } from "../../protocol/methods/mcp.ts";
import type { Definition } from "./definitions.ts";
import { shownValue, targetOf } from "./entry.ts";
import type { Server } from "./server.ts";

const STATE_WORDS: Record<McpState, string> = {
  connected: "connected",
  pending: "starting",
  "needs-auth": "needs authentication",
  disabled: "disabled",
  failed: "failed to connect",
};

/** A server in one line, for people. */
export function statusLine({ name, definition, state, reason }: Server): string {
  return `${name}: ${targetOf(definition.entry)} — ${STATE_WORDS[state]}${reason ? ` (${reason})` : ""}`;
}

/** What `statusLine` leaves out of a definition, with its secrets hidden. */
export function definitionLines({ scope, file, entry }: Definition): string[] {
  const pairs = (label: string, values: Record<string, string> = {}) =>
    Object.entries(values).map(([name, value]) => `${label}: ${name}=${shownValue(value)}`);
  const particulars = entry.type === "stdio"
    ? [entry.cwd && `Folder: ${entry.cwd}`, ...pairs("Variable", entry.env)]
    : [...pairs("Header", entry.headers), entry.headersHelper && `Headers helper: ${entry.headersHelper}`];
  return [`Scope: ${scope}, in ${file}`, `Type: ${entry.type}`, ...particulars].flatMap((line) => line || []);
}

/** A server in full, for people. */
export function statusPage(server: Server): string {
  const namesOf = (label: string, items: Map<string, unknown>) =>
    items.size > 0 ? [`${label} (${items.size}): ${[...items.keys()].join(", ")}`] : [];
  const { definition, tools, prompts } = server;
  return [
    statusLine(server),
    ...definitionLines(definition),
    ...namesOf("Tools", tools),
    ...server.skipped.map((tool) => `Left out: the tool ${tool}`),
    ...namesOf("Prompts", prompts),
  ]
    .join("\n  ");
}

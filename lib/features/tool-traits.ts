// Every tool's traits, for the parts of Mercury that know a call only by its name and input.
import type { JsonObject } from "../protocol/messages.ts";
import { shownPath } from "../tools/paths.ts";
import { type ToolTraits, TRAITS as builtIn } from "../tools/traits.ts";
import type { Place } from "../workspace/place.ts";
import { TRAITS as apollo } from "./apollo/traits.ts";
import { TRAITS as background } from "./background/traits.ts";
import { TRAITS as browser } from "./browser/traits.ts";
import { TRAITS as cells } from "./cells/traits.ts";
import { TRAITS as crew } from "./crew/traits.ts";
import { TRAITS as debug } from "./debug/traits.ts";
import { TRAITS as lsp } from "./lsp/traits.ts";
import { TRAITS as mcp } from "./mcp/traits.ts";
import { TRAITS as memory } from "./memory/traits.ts";
import { TRAITS as powershell } from "./powershell/traits.ts";
import { TRAITS as skills } from "./skills/traits.ts";
import { TRAITS as terminal } from "./terminal/traits.ts";
import { TRAITS as web } from "./web/traits.ts";

const ALL = new Map<string, ToolTraits>(
  [builtIn, apollo, background, browser, cells, crew, debug, lsp, mcp, memory, powershell, skills, terminal, web]
    .flatMap(
      Object.entries,
    ),
);

/** An MCP server's tool has only its name. */
export const traitsOf = (name: string): ToolTraits => ALL.get(name) ?? { name };

/** The first of these that a call has says most about it. */
const TELLING_FIELDS = ["command", "file_path", "url", "query", "description", "name", "path"];

/** What a call is about, with the paths inside the starting folder made relative. */
export function subjectOf(tool: string, input: JsonObject, place: Place): string {
  const own = traitsOf(tool).subject?.(input);
  if (own !== undefined) return own.replace(`${place.cwd}/`, "");
  const value = [...TELLING_FIELDS.map((field) => input[field]), ...Object.values(input)]
    .find((each) => typeof each === "string");
  return value === undefined ? "" : shownPath(value, place);
}

// What is known of a tool without a session. The screen, editors and `permissions check` see only a call's name and
// input, and look the rest up in `features/tool-traits.ts`. So files of traits import next to nothing.
import type { JsonObject } from "../protocol/messages.ts";
import type { RowOf } from "../protocol/rows.ts";
import { counted } from "../protocol/words.ts";

export type ShownResult = Pick<RowOf<"tool_result">, "status" | "output" | "details">;

export interface ToolTraits {
  name: string;
  /** As the Agent Client Protocol names them. */
  kind?: "read" | "edit" | "search" | "execute" | "fetch" | "think" | "switch_mode";
  /** Whether a read-only agent has it: its calls change nothing, or declare what they would change. */
  suitsReadOnly?: boolean;
  /** Whether it speaks to the user, as no crewmate can. */
  needsUser?: boolean;
  /** Whether its calls run without asking in every mode. */
  harmless?: boolean;
  /** The field that `Tool(argument)` fills in `permissions check`, with stand-ins for the other required ones. */
  argument?: { field: string; others?: JsonObject };
  /** Shown in place of its name. */
  label?: string;
  /** What a call is about. Without it, that is the call's most telling field. */
  subject?(input: JsonObject): string;
  /** Stands for the output of a call that went well, until it is unfolded. */
  summary?(result: ShownResult): string | undefined;
}

const searching = {
  kind: "search",
  suitsReadOnly: true,
  subject: ({ pattern, path }) => path ? `${pattern} in ${path}` : String(pattern ?? ""),
  summary: ({ details }) => details?.paths && counted(new Set(details.paths).size, "file"),
} satisfies Partial<ToolTraits>;

/** Those of the tools in this folder, and of the core's own. */
export const TRAITS = {
  Bash: { name: "Bash", kind: "execute", suitsReadOnly: true, argument: { field: "command" } },
  Read: {
    name: "Read",
    kind: "read",
    suitsReadOnly: true,
    argument: { field: "file_path" },
    summary: ({ output }) => output && counted(output.trimEnd().split("\n").length, "line"),
  },
  Edit: { name: "Edit", kind: "edit", argument: { field: "file_path" } },
  Write: { name: "Write", kind: "edit", argument: { field: "file_path", others: { content: "" } } },
  NotebookEdit: { name: "NotebookEdit", kind: "edit", argument: { field: "file_path" } },
  ApplyPatch: {
    name: "ApplyPatch",
    kind: "edit",
    label: "Patch",
    subject: ({ patch }) => [...String(patch).matchAll(/^\*\*\* \w+ File: (.+)/gm)].map(([, name]) => name).join(", "),
  },
  Glob: { name: "Glob", ...searching, argument: { field: "pattern" } },
  Grep: { name: "Grep", ...searching, argument: { field: "path", others: { pattern: "." } } },
  TodoWrite: { name: "TodoWrite", kind: "think", suitsReadOnly: true },
  AskUserQuestion: { name: "AskUserQuestion", needsUser: true, label: "Questions", subject: () => "" },
  ToolSearch: {
    name: "ToolSearch",
    kind: "search",
    harmless: true,
    summary: ({ output }) => [...output.matchAll(/^\{"name":"([^"]+)"/gm)].map(([, name]) => name).join(", "),
  },
  StructuredOutput: { name: "StructuredOutput", suitsReadOnly: true, harmless: true },
} satisfies Record<string, ToolTraits>;

// What a small model gets in place of the usual tools. It copies whatever it is shown, line numbers too, cannot quote
// several lines exactly, and loses sight of its task after a step or two.
import { existsSync } from "node:fs";
import * as v from "valibot";
import type { Agent } from "../../agent/agent.ts";
import { attempt, messageOf } from "../../protocol/errors.ts";
import { escapeRegex } from "../../protocol/escape-regex.ts";
import { type JsonObject, textOf, textPart } from "../../protocol/messages.ts";
import { withNotes } from "../../tools/call.ts";
import { cannot } from "../../tools/files/find-file.ts";
import { Miss } from "../../tools/files/replace-text.ts";
import { WHOLE_FILE } from "../../tools/files/seen-files.ts";
import { headOf } from "../../tools/text.ts";
import { defineTool, fail, type Tool, type ToolResult } from "../../tools/tool.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { isFile, statsOf } from "../../workspace/path-kind.ts";
import { readText } from "../../workspace/read-text.ts";

const MOST_SHOWN_CHARS = 1500;
const NOT_EXECUTABLE = 126;
const MOST_TASK_CHARS = 500;

/** `fields` says of each what it holds. */
const form = (description: string, fields: Record<string, string>, optional: JsonObject = {}) => ({
  description,
  schema: {
    type: "object",
    properties: {
      ...Object.fromEntries(
        Object.entries(fields).map(([name, description]) => [name, { type: "string", description }]),
      ),
      ...optional,
    },
    required: Object.keys(fields),
  },
});

const PATH = { path: "file name" };

const FORMS: Record<string, Tool["shortForm"]> = {
  Read: form("Show a file.", PATH, { offset: { type: "integer" } }),
  Grep: form("Search all files for a word.", { query: "word" }),
  Bash: form("Run a shell command, and see its output.", { command: "command" }),
  Edit: form("Change text that is in a file.", {
    ...PATH,
    old: "text copied from the file",
    new: "text to put in its place",
  }),
  Write: form("Create a new file.", { ...PATH, content: "all of its text" }),
};

/** Never runs: the intake reads each call of it as an Edit, so that rules and hooks for Edit hold. */
const APPEND = defineTool({
  name: "Append",
  description: "Add new lines or code to the end of a file.",
  shortForm: form("Add a new function or new lines to the end of a file.", { ...PATH, content: "only the new text" }),
  input: v.object({ file_path: v.string(), content: v.string() }),
  effects: () => [],
  run: () => fail("Cannot append to that file. Read it, and use Edit."),
});

export class SmallModelHelp {
  readonly #simplified = new WeakMap<Tool, Tool>();
  #task = "";

  constructor(private readonly agent: Agent) {}

  tools(usual: Tool[]): Tool[] {
    const order = ({ name }: Tool) => Object.keys(FORMS).indexOf(name);
    return [
      ...usual.toSorted((a, b) => order(a) - order(b)),
      ...usual.some(({ name }) => name === "Edit") ? [APPEND] : [],
    ].map((tool) => {
      if (!this.#simplified.has(tool)) this.#simplified.set(tool, this.#simplify(tool));
      return this.#simplified.get(tool)!;
    });
  }

  hear(prompt: string): void {
    this.#task = headOf(prompt, MOST_TASK_CHARS);
  }

  /** Follows each round of results. */
  remind(): void {
    const { transcript } = this.agent;
    const last = transcript.history.context.messages.at(-1);
    if (!this.#task || last?.role !== "tool") return;
    const next = last.isError
      ? "That call failed, so the task is not done. Try again, in another way."
      : "If all of it is done, or you know the answer, answer now. If not, do the next step.";
    transcript.tellModel(`The task: ${this.#task}\n${next}`);
  }

  #simplify(tool: Tool): Tool {
    const shortForm = FORMS[tool.name] ?? tool.shortForm;
    if (!shortForm) return tool;
    if (tool === APPEND) return { ...tool, standsFor: (input) => this.#asEdit(this.#insideProject(input)) };
    return {
      ...tool,
      shortForm,
      adapt: (input) => tool.name === "Grep" ? plainSearch(input) : this.#insideProject(input),
      run: async (input, context) => {
        const run = async () => await tool.run(input, context);
        return this.#shown(tool, input, await run().catch((error) => this.#failure(input, error)));
      },
    };
  }

  /** The edit that repeats the file's last lines, as few as match only there, and goes on with the new ones. */
  #asEdit({ file_path, content }: JsonObject) {
    if (typeof file_path !== "string" || typeof content !== "string") return undefined;
    const path = absolutePath(file_path, this.agent.place);
    if (existsSync(path) && (!isFile(path) || !this.#mayShow(path))) return undefined;
    const text = readText(path)?.replaceAll("\r\n", "\n") ?? "";
    let start = text.lastIndexOf("\n", text.trimEnd().length - 1) + 1;
    while (text.indexOf(text.slice(start)) < start) start = start < 2 ? 0 : text.lastIndexOf("\n", start - 2) + 1;
    const old_string = text.slice(start);
    if (this.agent.toolEnv.mask(old_string) !== old_string) return undefined;
    const ended = (lines: string) => (lines === "" || lines.endsWith("\n") ? lines : `${lines}\n`);
    return { name: "Edit", input: { file_path, old_string, new_string: ended(old_string) + ended(content) } };
  }

  #mayShow(path: string): boolean {
    return this.agent.guard.judge("Read", [{ kind: "read", path, reach: "file" }]).decision === "allow";
  }

  /** It writes `/src/a.js` for the project's `src/a.js`. */
  #insideProject(input: JsonObject): JsonObject {
    const { file_path: path } = input;
    const isInvented = typeof path === "string" && path.startsWith("/") && !existsSync(`/${path.split("/")[1]}`);
    return isInvented ? { ...input, file_path: `.${path}` } : input;
  }

  /** A short file follows whole, in place of the advice on what to quote. */
  #failure({ file_path }: JsonObject, error: unknown): ToolResult {
    const { cause } = Object(error);
    const path = cause instanceof Miss && this.#shortFile(file_path);
    if (!path) return fail(messageOf(error));
    const advice = cause.oldStringIs === "empty" ? " To add text, use Append." : "";
    return fail(cannot("edit", path, `old_string is ${cause.oldStringIs}.${advice}`, this.agent.toolEnv).message);
  }

  /** The path of a file that is short enough to show, and may be shown. */
  #shortFile(name: unknown): string | undefined {
    const path = typeof name === "string" && absolutePath(name, this.agent.place);
    return path && isFile(path) && statsOf(path)!.size <= MOST_SHOWN_CHARS && this.#mayShow(path) ? path : undefined;
  }

  /** A file is shown without line numbers, and a short one is shown again after each change. */
  #shown(tool: Tool, { file_path }: JsonObject, result: ToolResult): ToolResult {
    if (result.details?.exit_code === NOT_EXECUTABLE) {
      return withNotes(result, ["Put its interpreter in front, such as python3, node or bash."]);
    }
    const content = tool.name === "Bash" || tool.name === "Grep"
      ? result.content
      : result.content.map((part) => part.type === "text" ? textPart(part.text.replace(/^\d+\t/gm, "")) : part);
    const path = tool.kind === "edit" && this.#shortFile(file_path);
    if (!path) return { ...result, content };
    this.agent.toolEnv.seen.record(path, [WHOLE_FILE]);
    const summary = textOf(content);
    return {
      ...result,
      content: [textPart(`${summary}\nThe file ${result.status === "ok" ? "now" : "still"} holds:\n${readText(path)}`)],
    };
  }
}

/** It means words, and not a pattern, even between slashes. */
function plainSearch(input: JsonObject): JsonObject {
  if (typeof input.pattern !== "string" || Object.keys(input).length > 1) return input;
  const text = input.pattern.replace(/^\/(.+)\/$/, "$1");
  const escaped = escapeRegex(text);
  const isPattern = escaped !== text && attempt(() => new RegExp(text, "u")) && !/\(\?/.test(text);
  return { pattern: isPattern ? `${escaped}|${text}` : escaped, output_mode: "content", head_limit: 40 };
}

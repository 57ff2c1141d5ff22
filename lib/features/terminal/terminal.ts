// Terminal, as the model is told of it. Its work is loaded by the first call.
import { runtime } from "#runtime";
import type { Agent, Feature } from "../../agent/agent.ts";
import { textOf, textPart } from "../../protocol/messages.ts";
import { defineTool, type ToolResult } from "../../tools/tool.ts";
import { terminalInput } from "./input.ts";
import type { Terminals } from "./terminals.ts";
import { TRAITS } from "./traits.ts";

const WANTS_TERMINAL =
  /not (from |to |on |in )?(an? )?(interactive|tty|terminal)|no tty|ERR_TTY_INIT_FAILED|setRawMode is not a function|(failed|unable|could not) (to )?open (a (new )?)?tty|\/dev\/tty|(terminal|tty) is required|(requires|needs|must be run (from|in)) an? (interactive|tty|terminal)|inappropriate ioctl|EOF when reading|raw mode is not supported|error opening terminal|could not read (username|password)|non-?interactive (mode|shell|terminal|environment)/i;
/** A program that finds nobody there often stops at its question, and some then report success. */
const QUESTIONS = [
  /(\[y[,/]n[^\]\n]*\]|\(y(es)?\/no?\))[?:]? *\n?(\[.*\])?$/i,
  /[?:)] \n\[Exit code \d+\]$/,
  // As the prompt libraries of most JavaScript wizards draw one.
  /(^|\n)◆ [^◇]*\n└\s*(\[.*\])?$/,
  /(^|\n)\? .*(›|\(Use arrow keys\)|\) $)/,
];
const HINT = "[It seems to need a terminal, or answers. Run it there: "
  + "ToolCall {\"name\":\"Terminal\",\"input\":{\"id\":\"main\",\"command\":\"…\"}}]";

function wantsTerminal({ status, content }: ToolResult): boolean {
  const ending = textOf(content).slice(-2000);
  return QUESTIONS.some((question) => question.test(ending)) || (status === "error" && WANTS_TERMINAL.test(ending));
}

export function terminal(agent: Agent): Feature | undefined {
  if (!runtime.hasTerminals) return undefined;
  let opened: Promise<Terminals> | undefined;
  const terminals = () => (opened ??= import("./terminals.ts").then(({ Terminals }) => new Terminals(agent)));
  const tools = [defineTool({
    ...TRAITS.Terminal,
    description: "Use an interactive program (a prompt, wizard, REPL, debugger or editor) in a real terminal, and get "
      + "its screen. command starts a bash line under the name id; later calls with that id send keys, or just look. "
      + "keys is text with <Enter>, <Esc>, <Tab>, <BS>, <Up>, <Down>, <C-c>, <C-d> and the like; <lt> is a plain <. "
      + "Nothing presses Enter for you. It returns when the program is quiet or, with wait_for, when that regex "
      + "appears in new output, within timeout ms. TaskStop closes it.",
    deferred: true,
    input: terminalInput,
    startsNothing: ({ command }) => command === undefined,
    effects: async (input) => (await terminals()).effects(input),
    run: async (input, context) => (await terminals()).run(input, context),
  })];
  return {
    tools: () => tools,
    async aroundCall({ tool }, run) {
      const result = await run();
      const isWanted = tool.name === "Bash" && wantsTerminal(result) && agent.toolbox.find("Terminal");
      return isWanted ? { ...result, content: [...result.content, textPart(HINT)] } : result;
    },
    forCrewmate: terminal,
  };
}

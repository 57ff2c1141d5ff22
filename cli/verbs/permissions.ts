// `mercury permissions check`: the verdict that a call would get here, without running it.
import { join } from "node:path";
import process from "node:process";
import * as v from "valibot";
import { serviceInput } from "../../lib/features/background/service-input.ts";
import { monitorEffects, monitorInput } from "../../lib/features/background/tools.ts";
import { cellEffects, cellInput } from "../../lib/features/cells/cell.ts";
import { assignment, crewmateEffects } from "../../lib/features/crew/tools.ts";
import { debugEffects } from "../../lib/features/debug/debugging.ts";
import { debugInput } from "../../lib/features/debug/input.ts";
import { readInput, renameInput } from "../../lib/features/lsp/inputs.ts";
import { leastRenameEffects, lspReadEffects } from "../../lib/features/lsp/tools.ts";
import { findPowerShell } from "../../lib/features/powershell/find-powershell.ts";
import { openPowerShell } from "../../lib/features/powershell/powershell.ts";
import type { Effect } from "../../lib/permissions/effects.ts";
import { openGuard, splitRules } from "../../lib/permissions/guard.ts";
import { tempFolders } from "../../lib/permissions/paths/open-territory.ts";
import { partsOf } from "../../lib/permissions/rules/syntax.ts";
import type { Verdict } from "../../lib/permissions/verdict.ts";
import { messageOf, UsageError } from "../../lib/protocol/errors.ts";
import { MAX_INPUT_BYTES } from "../../lib/protocol/limits.ts";
import type { JsonObject } from "../../lib/protocol/messages.ts";
import { type Mode, MODES } from "../../lib/protocol/modes.ts";
import { parseJson } from "../../lib/protocol/parse-json.ts";
import { openSettings, OWN_SOURCES } from "../../lib/settings/settings.ts";
import { BUILTIN_TOOLS } from "../../lib/tools/builtin.ts";
import { childEnv } from "../../lib/tools/child-env.ts";
import { type Shell, shellTool } from "../../lib/tools/shell/shell-tool.ts";
import { openToolEnv, type ToolEnv } from "../../lib/tools/tool-env.ts";
import type { Place } from "../../lib/workspace/place.ts";
import { type Launch, Option, type Verb } from "../command.ts";
import { print, printJson, stdout, warn } from "../output.ts";
import { about } from "../session-flags.ts";

interface Flags {
  mode?: Mode;
  trust?: boolean;
  config?: string;
  configLayers?: string;
  allowedTools?: string[];
  blockTools?: string[];
  addDir?: string[];
}

type Check = (tool: string, input: JsonObject) => Promise<Verdict>;

/** For each tool, the field that `Tool(argument)` fills, and stand-ins for fields that permission does not turn on. */
const INPUTS: Record<string, { field: string; standIns?: JsonObject }> = {
  Bash: { field: "command" },
  Read: { field: "file_path" },
  Edit: { field: "file_path", standIns: { old_string: "", new_string: "" } },
  Write: { field: "file_path", standIns: { content: "" } },
  Glob: { field: "pattern" },
  Grep: { field: "path", standIns: { pattern: "." } },
  WebFetch: { field: "url" },
  Crewmate: { field: "crewmate_type", standIns: { description: "", prompt: "." } },
  Skill: { field: "skill" },
  Eval: { field: "language", standIns: { code: "" } },
  PowerShell: { field: "command" },
  Monitor: { field: "command", standIns: { description: "" } },
  Service: { field: "command", standIns: { op: "start", name: "service" } },
  LspRead: { field: "filePath", standIns: { operation: "diagnostics" } },
  LspRename: { field: "filePath", standIns: { line: 1, character: 1, newName: "name" } },
  Debug: { field: "program", standIns: { op: "launch" } },
};

const fieldOf = (tool: string) => INPUTS[tool]?.field ?? "subject";

/** `Service(npm run dev)` and `Debug(app.py -v)` give a program and its arguments, split at spaces. */
function inputOf(tool: string, argument: string): JsonObject {
  const [command = "", ...args] = argument.trim().split(/\s+/);
  if (tool === "Service" || tool === "Debug") return { [fieldOf(tool)]: command, args };
  return { [fieldOf(tool)]: argument, ...(tool === "LspRename" && { apply: true }) };
}

const CallSchema = v.object({ tool: v.string(), input: v.optional(v.record(v.string(), v.unknown()), {}) });

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

export default function permissions(verb: Verb, { place }: Launch): void {
  verb.command("check")
    .description("say whether a tool call would run, ask or be refused here, and why; nothing is run")
    .argument("<call>", `a call such as 'Bash(git push)', or - to read {"tool","input"} lines from standard input`)
    .addOption(
      new Option("--mode <mode>", about("the permission mode", "guardrails.mode, else default")).choices(MODES),
    )
    .option("--json", about("print the verdict as JSON"))
    .option("--allowed-tools <rules>", about("allow rules to add; repeatable", "none"), collect)
    .option("--block-tools <rules>", about("deny rules to add; repeatable", "none"), collect)
    .option("--add-dir <folder>", about("another folder to treat as part of the project; repeatable", "none"), collect)
    .option("--trust", about("count this folder's own settings", "its saved trust"))
    .option("--config <file-or-json>", about("settings to add", "none"))
    .option("--config-layers <layers>", about("the settings files to load", OWN_SOURCES.join(",")))
    .action(async (call, flags) => {
      const check = openCheck(place, flags);
      if (call === "-") return await checkLines(check);
      const [toolName, argument] = partsOf(call);
      if (!toolName) throw new UsageError(`Cannot check "${call}": write Tool(argument), such as 'Bash(git push)'`);
      if (argument === undefined && Object.hasOwn(INPUTS, toolName) && toolName !== "Crewmate") {
        throw new UsageError(`Cannot check "${call}" alone: write '${toolName}(<${fieldOf(toolName)}>)'`);
      }
      const verdict = await check(toolName, argument === undefined ? {} : inputOf(toolName, argument));
      if (flags.json) printJson(verdict);
      else print(described(verdict));
    });
}

function openCheck(place: Place, flags: Flags): Check {
  const settings = openSettings(place, {
    layers: flags.configLayers?.split(",").filter(Boolean),
    config: flags.config,
    trust: flags.trust,
    warn,
  });
  if (settings.leftOut?.settings.length) warn(settings.leftOut.notice);
  // No session stands behind a check, so no real folder is its scratch.
  const scratch = join(tempFolders(place)[0]!, "mercury-check-scratch");
  const guard = openGuard({
    place,
    settings,
    scratch,
    interactive: false,
    mode: flags.mode,
    allow: splitRules(flags.allowedTools ?? []),
    deny: splitRules(flags.blockTools ?? []),
    addDirs: flags.addDir,
  });
  const env = childEnv(place.env, settings.values, false);
  const toolEnv = openToolEnv({
    place,
    childEnv: () => env,
    secrets: new Map(),
    scratch,
    spillFolder: scratch,
    mayRead: (path) => guard.mayRead(path),
    mayQuote: (path) => guard.mayQuote(path),
    references: new Map(),
  });
  return async (tool, input) => guard.judge(tool, await effectsOf(tool, input, toolEnv));
}

let powerShell: Shell | undefined;

/** The tools that need a session to run, but only a tool environment to be judged. */
const JUDGES: Record<string, (input: JsonObject, toolEnv: ToolEnv) => Effect[] | Promise<Effect[]>> = {
  Crewmate: (input, toolEnv) => crewmateEffects(parsed(assignment, input, "Crewmate"), toolEnv),
  Debug: (input, toolEnv) => debugEffects(parsed(debugInput, input, "Debug"), toolEnv),
  LspRead: (input, toolEnv) => lspReadEffects(parsed(readInput, input, "LspRead"), toolEnv),
  LspRename: (input, toolEnv) => leastRenameEffects(parsed(renameInput, input, "LspRename"), toolEnv),
  Eval: (input) => cellEffects(parsed(cellInput, input, "Eval")),
  Monitor: (input, toolEnv) => monitorEffects(parsed(monitorInput, input, "Monitor"), toolEnv),
  async Service(given, toolEnv) {
    const { definitionFor, projectServices, serviceEffects } = await import(
      "../../lib/features/background/service-effects.ts"
    );
    const input = parsed(serviceInput, given, "Service");
    return await serviceEffects(input, definitionFor(input, toolEnv, [projectServices(toolEnv.place)]), toolEnv);
  },
  PowerShell(input, toolEnv) {
    const program = findPowerShell(toolEnv.place);
    if (!program) throw new UsageError("Cannot check PowerShell: install pwsh, and put it on PATH");
    const tool = shellTool(powerShell ??= openPowerShell(program), { sandboxed: false, background: true });
    return tool.effects(parsed(tool.input, input, "PowerShell"), toolEnv);
  },
};

/** The session's tools that need no approval, unless a rule names them. */
const HARMLESS = [
  "Skill",
  "TaskStop",
  "SendMessage",
  "ResumeCrewmate",
  "Retain",
  "Recall",
  "Correct",
  "ToolSearch",
  "ListMcpResources",
  "StructuredOutput",
];

async function effectsOf(name: string, input: JsonObject, toolEnv: ToolEnv): Promise<Effect[]> {
  const tool = BUILTIN_TOOLS.find((tool) => tool.name === name);
  if (tool) return await tool.effects(parsed(tool.input, { ...INPUTS[name]?.standIns, ...input }, name), toolEnv);
  if (Object.hasOwn(JUDGES, name)) return await JUDGES[name]!({ ...INPUTS[name]?.standIns, ...input }, toolEnv);
  const main = input[fieldOf(name)];
  const subject = typeof main === "string" ? main : undefined;
  if (name !== "WebFetch") return [{ kind: "use", subject, harmless: HARMLESS.includes(name) }];
  const urls = parsed(v.array(v.pipe(v.string(), v.url())), input.urls ?? [main], name);
  return urls.map((url) => ({ kind: "fetch", url }));
}

function parsed<Value>(schema: v.GenericSchema<unknown, Value>, value: unknown, what: string): Value {
  const { success, output, issues } = v.safeParse(schema, value);
  if (success) return output;
  throw new UsageError(`Cannot check ${what}: ${v.getDotPath(issues[0]) ?? "input"}: ${issues[0].message}`);
}

/** One verdict for each line, as it arrives. A line that is no call is denied, and the next is still read. */
async function checkLines(check: Check): Promise<void> {
  const checkLine = async (line: string) => {
    if (line.length > MAX_INPUT_BYTES) throw new UsageError("it passes the limit of 32 MiB");
    const { tool, input } = parsed(CallSchema, parseJson(line), "this call");
    return await check(tool, input);
  };
  let number = 0;
  for await (const line of stdinLines()) {
    number++;
    if (stdout.closed.aborted) return;
    if (line.trim() === "") continue;
    const unreadable = (error: unknown) => ({ decision: "deny", reason: `Line ${number}: ${messageOf(error)}` });
    printJson(await checkLine(line).catch(unreadable));
  }
}

/** What a line holds past the limit is dropped. */
async function* stdinLines(): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let line = "";
  for await (const chunk of process.stdin) {
    for (const [index, piece] of decoder.decode(chunk, { stream: true }).split("\n").entries()) {
      if (index > 0) {
        yield line;
        line = "";
      }
      if (line.length <= MAX_INPUT_BYTES) line += piece;
    }
  }
  yield line;
}

function described({ decision, ask, reason, rule, source, part }: Verdict): string {
  const details = Object.entries({ rule, source, part }).filter(([, value]) => value !== undefined);
  const heading = `${decision}${ask ? ` (${ask})` : ""}: ${reason}`;
  return [heading, ...details.map(([name, value]) => `  ${`${name}:`.padEnd(8)}${value}`)].join("\n");
}

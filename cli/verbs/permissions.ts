// `mercury permissions check`: the verdict that a call would get here, without running it.
import process from "node:process";
import * as v from "valibot";
import { type CheckCall, fieldOf, openCheck, parsed } from "../../lib/doors/check-call.ts";
import { traitsOf } from "../../lib/features/tool-traits.ts";
import { partsOf, splitRules } from "../../lib/permissions/rules/syntax.ts";
import type { Verdict } from "../../lib/permissions/verdict.ts";
import { messageOf, UsageError } from "../../lib/protocol/errors.ts";
import { MAX_INPUT_BYTES } from "../../lib/protocol/limits.ts";
import type { JsonObject } from "../../lib/protocol/messages.ts";
import { MODES } from "../../lib/protocol/modes.ts";
import { parseJson } from "../../lib/protocol/parse-json.ts";
import { OWN_SOURCES } from "../../lib/settings/settings.ts";
import { type Launch, Option, type Verb } from "../command.ts";
import { collect } from "../flag-values.ts";
import { print, printJson, stdout, warn } from "../output.ts";
import { about } from "../session-flags.ts";

/** `Service(npm run dev)` and `Debug(app.py -v)` give a program and its arguments, split at spaces. */
function inputOf(tool: string, argument: string): JsonObject {
  const [command = "", ...args] = argument.trim().split(/\s+/);
  if (tool === "Service" || tool === "Debug") return { [fieldOf(tool)]: command, args };
  return { [fieldOf(tool)]: argument, ...(tool === "LspRename" && { apply: true }) };
}

const CallSchema = v.object({ tool: v.string(), input: v.optional(v.record(v.string(), v.unknown()), {}) });

export default function permissions(verb: Verb, { place }: Launch): void {
  verb.showHelpAfterError("Give one quoted call, as in mercury permissions check 'Bash(git push)'").command("check")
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
      const check = await openCheck(place, {
        mode: flags.mode,
        trust: flags.trust,
        config: flags.config,
        layers: flags.configLayers?.split(",").filter(Boolean),
        allow: splitRules(flags.allowedTools ?? []),
        deny: splitRules(flags.blockTools ?? []),
        addDirs: flags.addDir,
      }, warn);
      if (call === "-") return await checkLines(check);
      const [toolName, argument] = partsOf(call);
      if (!toolName) throw new UsageError(`Cannot check "${call}": write Tool(argument), such as 'Bash(git push)'`);
      if (argument === undefined && traitsOf(toolName).argument && toolName !== "Crewmate") {
        throw new UsageError(`Cannot check "${call}" alone: write '${toolName}(<${fieldOf(toolName)}>)'`);
      }
      const verdict = await check(toolName, argument === undefined ? {} : inputOf(toolName, argument));
      if (flags.json) printJson(verdict);
      else print(described(verdict));
    });
}

/** One verdict for each line, as it arrives. A line that is no call is denied, and the next is still read. */
async function checkLines(check: CheckCall): Promise<void> {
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

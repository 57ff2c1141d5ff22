// `mercury permissions check`: the verdict that a call would get here, with no session and nothing run.
import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { openTools } from "../agent/open-tools.ts";
import { serviceInput } from "../features/background/service-input.ts";
import { monitorEffects, monitorInput } from "../features/background/tools.ts";
import { waitEffects, waitInput } from "../features/background/wait-input.ts";
import { cellEffects, cellInput } from "../features/cells/cell.ts";
import { loadRoster } from "../features/crew/roster.ts";
import { assignment, crewmateEffects, withOurType } from "../features/crew/tools.ts";
import { debugEffects } from "../features/debug/debugging.ts";
import { debugInput } from "../features/debug/input.ts";
import { readInput, renameInput } from "../features/lsp/inputs.ts";
import { leastRenameEffects, lspReadEffects } from "../features/lsp/tools.ts";
import { findPowerShell } from "../features/powershell/find-powershell.ts";
import { openPowerShell } from "../features/powershell/powershell.ts";
import { terminalInput } from "../features/terminal/input.ts";
import { traitsOf } from "../features/tool-traits.ts";
import type { Effect } from "../permissions/effects.ts";
import type { Verdict } from "../permissions/verdict.ts";
import { UsageError } from "../protocol/errors.ts";
import type { LaunchOptions } from "../protocol/launch-options.ts";
import { isJsonObject, type JsonObject } from "../protocol/messages.ts";
import { openSettings } from "../settings/settings.ts";
import { BUILTIN_TOOLS } from "../tools/builtin.ts";
import { fitInput } from "../tools/intake/fit-input.ts";
import { type Shell, shellTool } from "../tools/shell/shell-tool.ts";
import type { ToolEnv } from "../tools/tool-env.ts";
import type { Place } from "../workspace/place.ts";
import { unseenTranscript } from "./open-transcript.ts";

export type CheckCall = (tool: string, input: JsonObject) => Promise<Verdict>;

/** The field that `Tool(argument)` fills. */
export const fieldOf = (tool: string): string => traitsOf(tool).argument?.field ?? "subject";

export async function openCheck(place: Place, launch: LaunchOptions, warn: (text: string) => void): Promise<CheckCall> {
  const settings = openSettings(place, { ...launch, warn });
  if (settings.leftOut?.settings.length) warn(settings.leftOut.notice);
  const transcript = unseenTranscript(place);
  const { guard, toolEnv } = await openTools({
    place,
    settings,
    transcript,
    launch,
    attended: false,
    onlyJudges: true,
  });
  return async (tool, given) => {
    const input = tool === "Crewmate"
      ? withOurType(
        parsed(assignment, { ...traitsOf(tool).argument?.others, ...given }, tool),
        await loadRoster(place, settings, launch),
      )
      : given;
    return guard.judge(tool, await effectsOf(tool, input, toolEnv));
  };
}

let powerShell: Shell | undefined;

/** The tools that need a session to run, but only a tool environment to be judged. */
const JUDGES: Record<string, (input: JsonObject, toolEnv: ToolEnv) => Effect[] | Promise<Effect[]>> = {
  async Browser(input, toolEnv) {
    const { destinationOf, openEffect } = await import("../features/browser/destination.ts");
    return [await openEffect(destinationOf(parsed(v.string(), input.url, "Browser"), toolEnv), toolEnv)];
  },
  Crewmate: (input, toolEnv) => crewmateEffects(parsed(assignment, input, "Crewmate"), toolEnv),
  Debug: (input, toolEnv) => debugEffects(parsed(debugInput, input, "Debug"), toolEnv),
  LspRead: (input, toolEnv) => lspReadEffects(parsed(readInput, input, "LspRead"), toolEnv),
  LspRename: (input, toolEnv) => leastRenameEffects(parsed(renameInput, input, "LspRename"), toolEnv),
  Eval: (input, { place }) => cellEffects(parsed(cellInput, input, "Eval"), place),
  Monitor: (input, toolEnv) => monitorEffects(parsed(monitorInput, input, "Monitor"), toolEnv),
  async Terminal(given, toolEnv) {
    const { command, keys = "" } = parsed(terminalInput, given, "Terminal");
    if (command === undefined) throw new UsageError("Cannot check Terminal: give the command that the keys are for");
    return await (await import("../features/terminal/keyboard.ts")).startEffects(command, keys, toolEnv);
  },
  Wait: (input) => waitEffects(parsed(waitInput, input, "Wait")),
  async Service(given, toolEnv) {
    const { definitionFor, projectServices, serviceEffects } = await import(
      "../features/background/service-effects.ts"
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

async function effectsOf(name: string, input: JsonObject, toolEnv: ToolEnv): Promise<Effect[]> {
  const tool = BUILTIN_TOOLS.find((tool) => tool.name === name);
  if (tool) {
    return await tool.effects(parsed(tool.input, { ...traitsOf(name).argument?.others, ...input }, name), toolEnv);
  }
  if (Object.hasOwn(JUDGES, name)) {
    return await JUDGES[name]!({ ...traitsOf(name).argument?.others, ...input }, toolEnv);
  }
  const main = input[fieldOf(name)];
  const subject = typeof main === "string" ? main : undefined;
  if (name !== "WebFetch") return [{ kind: "use", subject, harmless: traitsOf(name).harmless }];
  const urls = parsed(v.array(v.pipe(v.string(), v.url())), input.urls ?? [main], name);
  return urls.map((url) => ({ kind: "fetch", url }));
}

export function parsed<Value>(schema: v.GenericSchema<unknown, Value>, value: unknown, what: string): Value {
  const fitted = isJsonObject(value)
    ? fitInput(value, { ...toJsonSchema(schema, { typeMode: "input", errorMode: "ignore" }) }).input
    : value;
  const { success, output, issues } = v.safeParse(schema, fitted);
  if (success) return output;
  throw new UsageError(`Cannot check ${what}: ${v.getDotPath(issues[0]) ?? "input"}: ${issues[0].message}`);
}

import type { Agent, Feature } from "../../agent/agent.ts";
import { type Shell, shellTool } from "../../tools/shell/shell-tool.ts";
import { findPowerShell } from "./find-powershell.ts";
import { scriptLaunch } from "./script-launch.ts";
import type { SyntaxReader } from "./syntax-reader.ts";
import { TRAITS } from "./traits.ts";

/** PowerShell as a shell, with the one parser process that judges its commands. */
export function openPowerShell(program: string): Shell & { close(): Promise<void> } {
  let reader: Promise<SyntaxReader> | undefined;
  return {
    traits: TRAITS.PowerShell,
    description: "Run a PowerShell command, with no terminal, stdin or profile. Nothing carries to later calls.",
    source: "powershell",
    launch: ({ text }) => scriptLaunch(program, withExitCode(text)),
    async effects(command, place) {
      reader ??= import("./syntax-reader.ts").then(({ SyntaxReader }) => new SyntaxReader(program, place));
      const { powerShellEffects } = await import("../../permissions/powershell/effects.ts");
      return await powerShellEffects(command, place, (await reader).parse);
    },
    close: async () => await (await reader)?.close(),
  };
}

/** A script fails as its last command did. */
const withExitCode = (script: string) =>
  `${script}\n\nif (-not $?) { $global:mercuryExit = if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 } }`;

/** The PowerShell tool, where there is a PowerShell. */
export function powershell({ place, toolEnv }: Agent): Feature | undefined {
  const program = findPowerShell(place);
  if (!program) return undefined;
  const shell = openPowerShell(program);
  const tool = shellTool(shell, { sandboxed: toolEnv.sandbox !== undefined, background: true });
  const tools = [{ ...tool, deferred: place.platform !== "win32" }];
  return { tools: () => tools, forCrewmate: () => ({ tools: () => tools }), close: shell.close };
}

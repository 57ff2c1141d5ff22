import { theme } from "../theme.ts";
import { clean, wrapIndented } from "../widgets/layout.ts";
import { showPage } from "../widgets/pager.ts";
import type { Window } from "../window.ts";
import { whileWaiting } from "./while-waiting.ts";

/** Runs slash commands in a session that is never saved, and gives what each printed. */
async function outputsOf(window: Window, commands: string[], signal: AbortSignal): Promise<string[]> {
  const daemon = await window.daemon();
  const session = await daemon.open({ ...window.options, ephemeral: true });
  try {
    const outputs: string[] = [];
    for (const command of commands) {
      if (signal.aborted) break;
      const { answer, error } = await session.prompt(command);
      outputs.push(error?.message ?? answer ?? "");
    }
    return outputs;
  } finally {
    await session.close();
    daemon.park(session.sessionId!).catch(() => {});
  }
}

/** Shows what some slash commands print, on a page of its own. */
export async function showReport(window: Window, title: string, commands: string[]): Promise<void> {
  const outputs = await whileWaiting(window.context(), title, ({ signal }) => outputsOf(window, commands, signal));
  if (!outputs) return;
  const pieces = (width: number) =>
    outputs.map((output, index) => [
      "",
      `  ${theme.accent(theme.bold(commands[index]!))}`,
      ...clean(output).split("\n").flatMap((line) => wrapIndented(`  ${line}`, width - 1)),
    ]).reverse();
  await showPage(window.screen, { title, pieces, at: "start" });
}

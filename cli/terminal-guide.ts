import { spawnSync } from "node:child_process";
import type { Choice, Guide } from "../lib/programs/host/guide.ts";
import { UsageError } from "../lib/protocol/errors.ts";
import type { Place } from "../lib/workspace/place.ts";
import { print, stderr, stdout, warn } from "./output.ts";
import { progressBar } from "./progress-bar.ts";
import { askLine, canAsk } from "./prompt.ts";

/** Shows a host's steps on the terminal. With `yes`, every question gets its suggested answer. */
export function terminalGuide(place: Place, signal: AbortSignal, yes = false): Guide & { endProgress(): void } {
  let bar: { label: string } & ReturnType<typeof progressBar> | undefined;

  function say(text: string): void {
    bar?.clear();
    print(text);
  }

  async function ask(question: string, hint: string): Promise<string> {
    bar?.clear();
    if (!canAsk()) throw new UsageError(`${question}\nThere is no terminal to ask on: pass --yes to agree`);
    await stdout.drained();
    return askLine(`${question} ${hint} `, { signal });
  }

  async function choose<Value>(question: string, choices: readonly Choice<Value>[]): Promise<Value | undefined> {
    if (yes) {
      say(`${question} ${choices[0]?.label}`);
      return choices[0]?.value;
    }
    say(choices.map(({ label }, index) => `${String(index + 1).padStart(3)}. ${label}`).join("\n"));
    while (true) {
      const answer = await ask(question, `[1-${choices.length}, or nothing to stop]`);
      const chosen = choices[Number(answer) - 1];
      if (chosen || !answer) return chosen?.value;
      warn(`There is no "${answer}" in the list.`);
    }
  }

  async function lendTerminal([program = "", ...words]: readonly string[]): Promise<number> {
    await Promise.all([stdout.drained(), stderr.drained()]);
    return spawnSync(program, words, { cwd: place.userHome, env: place.env, stdio: "inherit" }).status ?? 1;
  }

  return {
    say,
    choose,
    async confirm(question) {
      if (yes) say(`${question} yes`);
      return yes || /^y(es)?$/i.test(await ask(question, "[y/N]"));
    },
    progress(label, progress) {
      if (bar?.label !== label) bar = { label, ...progressBar(label) };
      bar.show(progress);
    },
    endProgress: () => bar?.clear(),
    lendTerminal: canAsk() ? lendTerminal : undefined,
  };
}

import { spawnSync } from "node:child_process";
import type { Guide } from "../../../lib/programs/host/guide.ts";
import { localSetup } from "../../../lib/programs/host/local-setup.ts";
import { describeProgress } from "../../progress-bar.ts";
import { type DialogContext, providersOf } from "./dialog-context.ts";
import { whileWaiting } from "./while-waiting.ts";

/** Finds or starts a model on this computer, asking before each step. Resolves to its id once it is ready. */
export function setUpLocalModel(context: DialogContext): Promise<string | undefined> {
  const { dialogs, screen, settings, print } = context;
  const { place } = providersOf(context);
  const title = "Local model";
  return whileWaiting(context, title, ({ signal, status }) => {
    const guide: Guide = {
      say: (text) => print(text),
      confirm: async (text) => !signal.aborted && await dialogs.confirm({ title, text, initial: true }),
      choose: (text, choices) => dialogs.choose({ title, text, choices }, signal),
      progress: (label, progress) => status(`${label} ${describeProgress(progress)}`),
      lendTerminal: ([program = "", ...words]) =>
        screen.lend(() =>
          spawnSync(program, words, { cwd: place.userHome, env: place.env, stdio: "inherit" }).status ?? 1
        ),
    };
    return localSetup({ place, settings, guide, signal });
  });
}

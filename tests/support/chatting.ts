import { setTimeout as sleep } from "node:timers/promises";
import { PAUSE_MS } from "../../cli/screen/chat/cards/lone-key.ts";
import { bootWorld } from "./booting.ts";

/** A world with a chat open in a terminal. Other options are the terminal's. */
export async function chatWorld(script = [], { files, settings, args = [], env, ...options } = {}) {
  const world = await bootWorld(script, { files });
  if (settings) world.settings(settings);
  const terminal = world.boot(args, { ...options, env: { ...world.model.env, ...env } });
  await terminal.waitFor("New Session");
  terminal.press("enter");
  await terminal.waitFor("% context");
  return Object.assign(world, { terminal });
}

/** Waits until a text is shown and the turn is over. */
export const answered = (terminal, text) =>
  terminal.waitFor((screen) => screen.includes(text) && !screen.includes("Esc interrupts"));

/** Presses a key as a key of its own, once the words before it are on the screen. */
export async function pressAlone(terminal, words, key) {
  await terminal.waitFor(words);
  await sleep(PAUSE_MS + 50);
  terminal.press(key);
}

/** The colours of the first cell of a text in the window, as numbers in the colour table. */
export function cellAt(terminal, text) {
  const lines = terminal.screen().split("\n");
  const row = lines.findLastIndex((line) => line.includes(text));
  if (row < 0) return undefined;
  const buffer = terminal.emulator.buffer.active;
  const cell = buffer.getLine(buffer.baseY + row).getCell(lines[row].indexOf(text));
  return { ink: cell.getFgColor(), paper: cell.getBgColor(), isInverse: cell.isInverse() !== 0 };
}

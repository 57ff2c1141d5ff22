// The memory of several terminals, each with a chat that is one turn old.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { type Job, type Sample, SIDE_ANSWER } from "./job.ts";
import { costAfter } from "./measure.ts";

/** A letter that no screen draws by itself. It is the whole prompt. */
const KEY = "þ";
const LOOK_EVERY_MS = 250;
const MOST_LOOKS = 120;
/** Lets work that follows a turn end, such as naming the session. */
const SETTLE_MS = 3000;

/** `folder` takes tmux's socket, which keeps it apart from any tmux of the user's. */
export async function openWindows({ argv, env, windows = 1 }: Job, folder: string): Promise<Sample> {
  const server = ["-S", join(folder, "tmux"), "-f", "/dev/null", "-u"];
  const tmux = async (...words: string[]) => (await promisify(execFile)("tmux", [...server, ...words], { env })).stdout;

  /** A program that is still starting may drop a key, so it is pressed until it has had its effect. */
  async function pressUntil(window: string, key: string, text: string): Promise<boolean> {
    for (let looks = 0; looks < MOST_LOOKS; looks++) {
      await tmux("send-keys", "-t", window, key);
      await sleep(LOOK_EVERY_MS);
      if ((await tmux("capture-pane", "-p", "-t", window)).includes(text)) return true;
    }
    return false;
  }

  for (let count = 1; count <= windows; count++) {
    const window = `window-${count}`;
    const withoutEcho = ["sh", "-c", "stty -echo; exec \"$@\"", "sh"];
    await tmux("new-session", "-d", "-s", window, "-x", "120", "-y", "40", ...withoutEcho, ...argv);
    if (await pressUntil(window, KEY, KEY) && await pressUntil(window, "Enter", SIDE_ANSWER)) continue;
    return { failure: `${window} never finished a turn: ${await tmux("capture-pane", "-p", "-t", window)}` };
  }
  await sleep(SETTLE_MS);
  return { pssMb: costAfter(Number(await tmux("display-message", "-p", "#{pid}"))).pssMb };
}

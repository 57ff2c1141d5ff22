// How long a program takes to draw a typed character. tmux is the terminal, so its queries are answered.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Job, Sample } from "./job.ts";
import { costAfter } from "./measure.ts";
import { median } from "./report.ts";

/** A letter that no screen draws by itself. */
const KEY = "þ";
const KEY_EVERY_MS = 20;
/** Between the strokes of a fast typist. */
const PAUSE_MS = 50;
const PATIENCE_MS = 30_000;
const WIND_DOWN_MS = 1000;

/** With the terminal's echo off, only the program can draw the key. It starts when Enter is pressed. */
const GATE = "stty -echo; echo waiting; read; exec \"$@\"";

/** `folder` takes tmux's socket, which keeps it apart from any tmux of the user's. */
export async function timeToEcho({ argv, env, shows, strokes }: Job, folder: string): Promise<Sample> {
  const server = ["-S", join(folder, "tmux"), "-f", "/dev/null", "-u", "-C"];
  const session = ["new-session", "-x", "120", "-y", "40", "bash", "-c", GATE, "bash", ...argv];
  const tmux = spawn("tmux", [...server, ...session], { env, stdio: ["pipe", "pipe", "inherit"] });
  tmux.stdin.on("error", () => {});
  const tell = (command: string) => tmux.stdin.write(`${command}\n`);

  let lastDrawn = "";
  const lines = createInterface({ input: tmux.stdout }).on("line", (line) => {
    if (line.startsWith("%output")) lastDrawn = line;
  });
  const ended = new Promise<false>((resolve) => lines.on("close", () => resolve(false)));
  function draws(text: string): Promise<boolean> {
    const drawn = Promise.withResolvers<true>();
    // tmux cuts its reports anywhere, also inside a word.
    let seen = "";
    const look = (line: string) => {
      if (!line.startsWith("%output")) return;
      seen = seen.slice(-text.length) + line.replace(/^%output \S+ /, "");
      if (seen.includes(text)) drawn.resolve(true);
    };
    lines.on("line", look);
    return Promise.race([drawn.promise, ended, sleep(PATIENCE_MS, false)]).finally(() => lines.off("line", look));
  }

  if (!await draws("waiting")) return { failure: "tmux did not start" };
  const start = performance.now();
  tell("send-keys Enter");
  const typing = setInterval(() => tell(`send-keys -l ${KEY}`), KEY_EVERY_MS);
  const hasShown = shows === undefined || draws(shows);
  const hasEchoed = await draws(KEY) && await hasShown;
  const wallMs = performance.now() - start;
  clearInterval(typing);
  if (!hasEchoed) return { failure: `it never became ready to type in; last: ${lastDrawn.slice(-300)}` };

  const delays: number[] = [];
  for (const { keys, draws: text, isTimed } of strokes ?? []) {
    await sleep(PAUSE_MS);
    const pressed = performance.now();
    tell(`send-keys ${keys.join(" ")}`);
    if (!await draws(text)) return { failure: `"${text}" was not drawn; last: ${lastDrawn.slice(-300)}` };
    if (isTimed) delays.push(performance.now() - pressed);
  }
  if (strokes) return { wallMs, eachMs: median(delays), ...costAfter(tmux.pid!) };

  // A program that is killed while it starts may take a different path the next time.
  await sleep(WIND_DOWN_MS);
  tell("kill-server");
  await sleep(WIND_DOWN_MS / 2);
  return { wallMs };
}

// Programs that drive Mercury as a script, an editor or a window does: `hosts.ts <executable> <host> [count]`. Each
// prints the time of the part that it is about, and what Mercury's processes have cost by then.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import process from "node:process";
import { createInterface } from "node:readline";
import { connectDaemon, type DaemonClient } from "../../lib/client/daemon.ts";
import type { MercurySession } from "../../lib/client/session.ts";
import type { LaunchOptions } from "../../lib/protocol/launch-options.ts";
import { placeOf } from "../../lib/workspace/place.ts";
import { connect, run } from "../../mod.ts";
import { type Figures, PROMPT } from "./job.ts";
import { costAfter } from "./measure.ts";
import { median } from "./report.ts";

const [mercury = "", host = "", count] = process.argv.slice(2);
const OPTIONS = { mercury, mode: "sovereign" } as const;
const figures: Figures = {};

/** Starts a verb that speaks JSON-RPC, and gives the way to ask it things. */
function speakTo(verb: string, ...flags: string[]) {
  const child = spawn(mercury, [verb, ...flags], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let id = 0;
  return async (method: string, params: object) => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    while (true) {
      const message = JSON.parse((await lines.next()).value ?? assert.fail(`mercury ${verb} ended`));
      if (message.id === id && !message.method) return message.result ?? assert.fail(message.error.message);
    }
  };
}

async function runner(...flags: string[]) {
  const ask = speakTo("runner", ...flags);
  const capabilities = { holds_asks: true, elicitation: false, partial_rows: false };
  await ask("initialize", { protocol: 1, host: { name: "bench", version: "1" }, capabilities });
  return ask;
}

async function editor() {
  const ask = speakTo("acp");
  await ask("initialize", { protocolVersion: 1, clientCapabilities: {} });
  return { ask, open: () => ask("session/new", { cwd: process.cwd(), mcpServers: [] }) };
}

const completes = async (outcome: Promise<{ status: string }>) => assert.equal((await outcome).status, "completed");

async function sdkPrompt(fileCheckpoints: boolean, mode: "sovereign" | "flow" = OPTIONS.mode) {
  const session = await connect({ ...OPTIONS, fileCheckpoints, mode });
  return () => completes(session.prompt(PROMPT));
}

const FLOOD = "while :; do seq 10000; done";

interface Opened {
  daemon: DaemonClient;
  session: MercurySession;
  number: number;
}

/** Opens `count` sessions in the daemon, as the screen does, and notes how long each takes to be ready. */
const eachSession = (use: (opened: Opened) => unknown, options: LaunchOptions = {}) => async () => {
  const daemon = await connectDaemon(placeOf(process.cwd(), process.env, "linux"), { command: [mercury] });
  const openingMs: number[] = [];
  for (let number = 1; number <= Number(count); number++) {
    const start = performance.now();
    const session = await daemon.open(options);
    await session.attach();
    openingMs.push(performance.now() - start);
    await use({ daemon, session, number });
  }
  figures.eachMs = median(openingMs);
};

type Timed = () => Promise<unknown>;

/** Each gets ready, and gives what is to be timed. */
const HOSTS: Record<string, () => Timed | Promise<Timed>> = {
  "runner": () => runner,
  async "runner-attach"() {
    const ask = await runner("--continue");
    return async () => assert.ok((await ask("session/attach", { after_seq: 0 })).seq > Number(count));
  },
  "sdk-run": () => () => completes(run({ ...OPTIONS, prompt: PROMPT }).outcome),
  "sdk-connect": () => () => connect(OPTIONS),
  "sdk-prompt": () => sdkPrompt(false),
  "sdk-checkpoints": () => sdkPrompt(true),
  "sdk-flow": () => sdkPrompt(true, "flow"),
  "acp-initialize": () => editor,
  "acp-session": async () => (await editor()).open,
  async "acp-prompt"() {
    const { ask, open } = await editor();
    const params = { sessionId: (await open()).sessionId, prompt: [{ type: "text", text: PROMPT }] };
    return async () => assert.equal((await ask("session/prompt", params)).stopReason, "end_turn");
  },
  "daemon": () => eachSession(({ session }) => completes(session.prompt(PROMPT))),
  "daemon-open": () => eachSession(() => {}),
  "daemon-parking": () =>
    eachSession(async ({ session, daemon, number }) => {
      await completes(session.prompt(PROMPT));
      // The first keeps the process alive.
      if (number > 1) await daemon.park(session.sessionId);
    }),
  "daemon-at-work": () =>
    eachSession(
      ({ session, number }) => (number > 1 ? session.sendPrompt(PROMPT) : session.sendShell(FLOOD)),
      { until: "false", untilTries: 1_000_000 },
    ),
};

const timed = await HOSTS[host]!();
const start = performance.now();
await timed();
figures.wallMs = performance.now() - start;
console.log(JSON.stringify({ ...figures, ...costAfter(process.pid) }));
process.exit(0);

// Going on with a conversation of Claude Code's.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { mercury } from "./contenders.ts";
import type { World } from "./run-isolated.ts";
import { type Deed, group, type Scenario, screen } from "./scenario.ts";
import { turnOf } from "./workloads.ts";

const ID = "96ef2724-ae59-4dfe-9904-3c1a03cbaa8a";
const LAST_WORDS = "That was the last step";
/** About what fills a model's window. */
const SUMMARY_EVERY_BYTES = 300_000;

/** Turns of one command each. Claude Code saves a command's output twice, and each block of a reply on its own. */
const transcript = (megabytes: number, outputBytes: number) => (world: World) => {
  const stdout = "".padEnd(outputBytes, "a line → of \"output\"\n");
  const lines: string[] = [];
  let [bytes, summedUpAt] = [0, 0];
  let parentUuid: string | null = null;
  function add(type: string, message: object, more = {}): void {
    const [uuid, timestamp] = [crypto.randomUUID(), new Date().toISOString()];
    const record = { parentUuid, type, message, uuid, timestamp, cwd: world.project, sessionId: ID, ...more };
    lines.push(JSON.stringify(record));
    bytes += lines.at(-1)!.length;
    parentUuid = uuid;
  }
  const reply = (id: string, block: object) => add("assistant", { id, model: "claude-opus-5", content: [block] });
  for (let step = 0; bytes < megabytes * 1e6; step++) {
    if (bytes - summedUpAt > SUMMARY_EVERY_BYTES) {
      add("user", { content: "So far, so good." }, { isCompactSummary: true });
      summedUpAt = bytes;
    }
    const id = `toolu_${step}`;
    if (step % 10 === 0) add("user", { content: `Do step ${step}` });
    reply(`msg_${step}`, { type: "text", text: "I will look." });
    reply(`msg_${step}`, { type: "tool_use", id, name: "Bash", input: { command: "make" } });
    add(
      "user",
      { content: [{ type: "tool_result", tool_use_id: id, content: stdout }] },
      { toolUseResult: { stdout } },
    );
  }
  reply("msg_last", { type: "text", text: LAST_WORDS });
  const folder = join(world.home, ".claude", "projects", world.project.replace(/[^a-zA-Z0-9]/g, "-"));
  world.write(join(folder, `${ID}.jsonl`), lines.join("\n"));
};

const headless: Deed = {
  action() {
    const { args, turn, prints } = turnOf(mercury, []);
    return { args: [...args, "-r", ID], turn: { ...turn, opening: [LAST_WORDS] }, prints };
  },
};

/** So that each run has to make the copy. */
const forgetCopy = (world: World) => rmSync(join(world.configHome, "carried-over.json"), { force: true });

/** `loud` has few records with long outputs, and `quiet` has many with short ones. */
export const carriedOver = (megabytes: number): Scenario[] =>
  Object.entries({ loud: 12_000, quiet: 600 }).flatMap(([name, outputBytes]) =>
    group(
      `carried-${megabytes}mb-${name}`,
      { setUp: transcript(megabytes, outputBytes), beforeEach: forgetCopy, target: { wallMs: 1000 } },
      { run: headless, screen: screen(["-r", ID], [], LAST_WORDS) },
    )
  );

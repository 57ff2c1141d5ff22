// What the scenarios work on. Each function gives a `setUp`.
import {
  appendFileSync,
  chmodSync,
  copyFileSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { arch } from "node:process";
import { journalFile, latestSession } from "../../lib/journal/store.ts";
import { projectStore } from "../../lib/workspace/project.ts";
import { fixture } from "../support/mcp.ts";
import { ROOT } from "../support/world.ts";
import { mercury } from "./contenders.ts";
import { runIsolated, type World } from "./run-isolated.ts";
import { tool } from "./scenario.ts";
import { jobOf, numbered } from "./workloads.ts";

/** Small committed files, a hundred to a folder. */
export const repository = (files: number) => (world: World) => {
  world.git("init");
  world.write(".gitignore", "build/\n");
  for (let file = 0; file < files; file++) {
    world.write(`src/part${Math.floor(file / 100)}/file${file}.ts`, `export const value = ${file % 100};\n`);
  }
  world.write("src/needle.md", "The needle is here.\n");
  world.git("add", "--all");
  world.git("-c", "maintenance.auto=false", "commit", "--quiet", "--message", "A sample");
};

export const log = (megabytes: number) => (world: World) => {
  const megabyte = `${"INFO request served".padEnd(99, ".")}\n`.repeat(10_000);
  for (let count = 0; count < megabytes; count++) appendFileSync(world.path("app.log"), megabyte);
  appendFileSync(world.path("app.log"), "FATAL out of disk\n");
};

const EACH_TURN = /^\{"type":"(input|reply|result)"|"row":\{"type":"outcome"/;

/** Runs one real turn, whose command prints this many bytes, and takes its journal away as a pattern. */
function recordTurn(world: World, outputBytes: number) {
  // Lines that repeat would be folded into one.
  const command = `echo step-#; seq -f 'output line %g' ${outputBytes} | head -c ${outputBytes}`;
  const { action } = tool("Bash", { command }, "step-#");
  const { failure } = runIsolated(world, jobOf(mercury, world, action()));
  if (failure) throw new Error(`Cannot record a session: ${failure}`);
  const { id, file } = latestSession(world.place());
  const lines = readFileSync(file, "utf8").split(/(?<=\n)/);
  rmSync(file);
  const closing = lines.pop();
  const [opening, turn] = [false, true].map((wanted) => lines.filter((line) => EACH_TURN.test(line) === wanted));
  if (turn!.join("").length < outputBytes) throw new Error("Cannot record a session: its output was not saved whole");
  return { id, opening: opening!.join(""), turn: turn!.join(""), closing };
}

/** About what fills a model's window. */
const SUMMARY_EVERY_BYTES = 500_000;
const SUMMARY = { type: "compaction", method: "summary", summary: "So far, so good.", keepFrom: 1e6, at: "", seq: 0 };

/** Saved sessions, each of so many turns that call one tool. */
export const sessions = (count: number, turns: number, outputBytes = 20) => (world: World) => {
  const { id, opening, turn, closing } = recordTurn(world, outputBytes);
  const turnsToSummary = Math.ceil(SUMMARY_EVERY_BYTES / outputBytes);
  const body = numbered(turns, (number) => {
    const summary = number % turnsToSummary === 0 ? `${JSON.stringify(SUMMARY)}\n` : "";
    return summary + turn.replaceAll("step-#", `step-${number}`).replaceAll("\"turn\":1", `"turn":${number}`)
      .replace(/"(id|callId)":"/g, `$&${number}-`);
  }).join("");
  for (let age = count; age > 0; age--) {
    const copy = crypto.randomUUID();
    const file = journalFile(world.place(), copy);
    writeFileSync(file, opening.replaceAll(id, copy) + body + closing);
    utimesSync(file, new Date(), new Date(Date.now() - age * 60_000));
  }
};

export const mcpTools = (count: number) => (world: World) =>
  world.write(join(world.configHome, "mcp.json"), { mcpServers: { many: fixture({ MANY: String(count) }) } });

export const skills = (count: number) => (world: World) => {
  for (const name of numbered(count, (number) => `skill-${number}`)) {
    const text = `---\nname: ${name}\ndescription: Use it when the task calls for ${name}.\n---\nFollow ${name}.\n`;
    world.write(`.mercury/skills/${name}/SKILL.md`, text);
  }
};

export const facts = (count: number) => (world: World) => {
  for (const topic of numbered(count / 100, (number) => number)) {
    const items = numbered(100, (item) => {
      const number = topic * 100 + item;
      return `- Service ${number} of team ${topic} listens on port ${
        number + 1000
      } <!-- seq:${number} 2027-01-02 -->\n`;
    });
    const page = join(projectStore(world.place()), "memory", "library", `topic-team${topic}.md`);
    world.write(page, `# team${topic}\n\n${items.join("")}`);
  }
};

/** The tests' small language server, where the catalogue looks for PHP's. */
export function languageServer(world: World): void {
  const program = world.path("node_modules/.bin/intelephense");
  world.write(program, `#!/bin/sh\nexec node '${join(ROOT, "tests/support/word-server.mjs")}' --pull\n`);
  chmodSync(program, 0o755);
  world.write("a.php", "def size\nuse size\n");
}

export const launcherOf = (world: World) => join(world.root, "node_modules", "mercury", "launcher.cjs");

/** The launcher and the executable, laid out as npm installs them. */
export function npmInstall(world: World): void {
  const [launcher, holder] = ["mercury", `mercury-linux-${arch}`].map((name) => {
    world.write(join(world.root, "node_modules", name, "package.json"), { name, version: "1.0.0" });
    return join(world.root, "node_modules", name);
  });
  copyFileSync(join(ROOT, "npm", "cli", "launcher.cjs"), join(launcher!, "launcher.cjs"));
  symlinkSync(mercury.program()[0]!, join(holder!, "mercury"));
}

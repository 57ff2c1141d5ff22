// What Mercury is timed on alone. A feature adds its rows here, at two sizes where it has a size.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { BUILDS, ROOT } from "../support/world.ts";
import { inChat } from "./chat-scenarios.ts";
import { mercury } from "./contenders.ts";
import { DAEMON_SCENARIOS } from "./daemon-scenarios.ts";
import { FEATURE_SCENARIOS } from "./feature-scenarios.ts";
import { amongFiles } from "./file-scenarios.ts";
import { flowAmong } from "./flow-scenarios.ts";
import * as inputs from "./inputs.ts";
import { amongPictures } from "./picture-scenarios.ts";
import {
  command,
  type Deed,
  group,
  hosted,
  type Scenario,
  screen,
  step,
  tool,
  turn,
  TYPING,
  within,
} from "./scenario.ts";
import { carriedOver } from "./switch-scenarios.ts";
import { echoes, numbered, turnOf } from "./workloads.ts";

const VERSION = command("--version", "mercury");
const MODELS = command("models", "claude-sonnet");

/** Of each verb, a form that needs no network. Where there is none, its help shows what loading it costs. */
const VERBS: Record<string, Deed> = {
  "version": VERSION,
  "help": command("--help", "Usage: mercury"),
  "run": within({ wallMs: 50, memoryMb: 50 }, turn()),
  "sessions": command("sessions list --json", "["),
  "auth": command("auth list", "anthropic"),
  "models": MODELS,
  "usage": command("usage --json", "{"),
  "permissions": command("permissions check Bash(ls)", "allow"),
  "trust": command("trust", "Trusted"),
  "image": command(`image --protocol kitty ${join(ROOT, "docs", "screenshot.png")}`, "\x1b_G"),
  "godot": command("godot --help", "Usage: mercury godot"),
  "host": command("host recipes", "qwen"),
  "tune": command("tune --help", "Usage: mercury tune"),
  "daemon": command("daemon status", "not running", 1),
  "roster": command("roster", "mercury-general"),
  "mcp": command("mcp list", "No MCP servers"),
  "extensions": command("extensions list --json", "["),
  "lsp": command("lsp list", "pyright"),
  "bridge": command("bridge --help", "Usage: mercury bridge"),
  "mcp-server": command("mcp-server --help", "Usage: mercury mcp-server"),
  "health": within({ wallMs: 300 }, command("health --json", "verdict")),
  "install": command("install --help", "Usage: mercury install"),
  "update": command("update --status --json", "version"),
  "completions": command("completions bash", "_mercury"),
};

const cells = (language: string) =>
  within(
    { eachMs: 10 },
    turn(numbered(50, (number) => step("Eval", { language, code: `${number} + 7000` }, `${number + 7000}`))),
  );

const PAGE_SERVER = `require("http").createServer((_, reply) => reply.setHeader("content-type", "text/html")
  .end("<h1>A page</h1>" + "<p>Some <b>words</b></p>".repeat(1000))).listen(8421, "127.0.0.1")`;
const SERVICE = step("Service", {
  op: "start",
  name: "pages",
  command: "node",
  args: ["-e", PAGE_SERVER],
  readiness: [{ kind: "tcp", port: 8421 }],
}, "ready");
const FETCHES = numbered(5, (page) => step("WebFetch", { url: `http://127.0.0.1:8421/${page}` }, "# A page"));

const REPL = [
  step("Terminal", { command: "PS1='$ ' bash --norc" }, "$"),
  ...numbered(20, (n) => step("Terminal", { keys: `echo $((${n} + 1000))<Enter>` }, String(n + 1000))),
  step("TaskStop", { task_id: "main" }, "Stopped"),
];
const SNAPSHOTS = [
  step("Browser", { url: "page.html" }, "Buy 99"),
  ...numbered(20, () => step("Browser", {}, "Buy 99")),
];
const SHOP = numbered(100, (n) => `<li><a href="#${n}">Item ${n}</a> costs <b>${n}</b> <button>Buy ${n}</button>`).join(
  "",
);

const TOOLS: Record<string, Deed> = {
  "bash": turn(echoes(mercury, 50)),
  "write": turn(numbered(50, (file) => step("Write", { file_path: `../tmp/${file}`, content: "" }, `tmp/${file}`))),
  "todo": tool("TodoWrite", { todos: [{ content: "Time it", status: "pending" }] }),
  "cell-js": cells("js"),
  "cell-py": cells("py"),
  "monitor": tool("Monitor", { command: "sleep 60", description: "Nothing" }),
  "wait": turn([
    step("Bash", { command: "echo up; sleep 60", description: "job", run_in_background: true }, "Started"),
    step("Wait", { id: "job", until: "up" }, "Matched"),
  ]),
  "terminal": within({ eachMs: 30 }, turn(REPL)),
  "browser": { setUp: (world) => world.write("page.html", SHOP), ...within({ eachMs: 200 }, turn(SNAPSHOTS)) },
  "service": turn([SERVICE]),
  "web-fetch": turn([SERVICE, ...FETCHES], "--allowed-tools", "WebFetch(domain:127.0.0.1)"),
  "lsp": {
    setUp: inputs.languageServer,
    ...tool("LspRead", { operation: "findReferences", filePath: "a.php", line: 1, character: 5 }, "a.php:2"),
  },
};

/** Flow confines a program that it does not know, and Sovereign confines nothing. The home tells which happened. */
const probes = (mode: string, sees: string): Deed => ({
  action() {
    const steps = numbered(50, (n) => step("Bash", { command: `./probe ${n}` }, `${n} ${sees}`));
    const { args, ...action } = turnOf(mercury, steps);
    return { ...action, args: args.flatMap((arg) => (arg === "--sovereign" ? ["--mode", mode] : arg)) };
  },
});

const SANDBOX = group(
  "sandbox",
  {
    setUp(world) {
      inputs.repository(10_000)(world);
      world.write("probe", "#!/bin/sh\n[ -w \"$HOME\" ] && echo \"$1 free\" || echo \"$1 held\"\n");
      chmodSync(world.path("probe"), 0o755);
    },
  },
  { unconfined: probes("sovereign", "free"), confined: probes("flow", "held") },
);

const HOSTS: Record<string, Deed> = {
  "runner/initialize": within({ wallMs: 30, memoryMb: 45 }, hosted("runner")),
  "sdk/run": hosted("sdk-run", []),
  "sdk/connect": hosted("sdk-connect"),
  "sdk/shell50": hosted("sdk-prompt", echoes(mercury, 50)),
  "acp/initialize": hosted("acp-initialize"),
  "acp/new-session": within({ wallMs: 150 }, hosted("acp-session")),
  "acp/shell50": hosted("acp-prompt", echoes(mercury, 50)),
};

const typing = (flags: string[] = [], shows?: string) => within({ eachMs: 16 }, screen(flags, TYPING, shows));

/** Opens a view from the chat, by its command. */
function view(name: string, draws: string): Deed {
  const strokes = [{ keys: ["C-u", `/${name}`], draws: `/${name}` }, { keys: ["Enter"], draws, isTimed: true }];
  return screen([], strokes, "% context");
}

const SCREENS: Record<string, Deed> = {
  typing: typing(),
  concourse: view("concourse", "New session"),
  model: view("model", "claude-opus"),
  permissions: view("permissions", "Esc"),
  config: view("config", "Esc"),
  logins: view("logins", "Logins"),
};

const inRepository = (size: string, files: number) =>
  group(
    `repo-${size}`,
    { setUp: inputs.repository(files) },
    {
      "glob-one": tool("Glob", { pattern: "**/*.md" }, "needle.md"),
      "glob-all": tool("Glob", { pattern: "**/*.ts" }, "src/part"),
      "grep-one": tool("Grep", { pattern: "needle" }, "needle.md"),
      "grep-all": tool("Grep", { pattern: "export", output_mode: "content" }, "export const value"),
      "read": tool("Read", { file_path: "src/needle.md" }, "The needle is here."),
      "edit": turn(
        [["here", "there"], ["there", "here"]].map(([from, to]) =>
          step("Edit", { file_path: "src/needle.md", old_string: `is ${from}`, new_string: `is ${to}` }, "Edited")
        ),
      ),
      "checkpoints": within(
        files <= 10_000 ? { eachMs: 50 } : {},
        hosted(
          "sdk-checkpoints",
          numbered(5, (n) => step("Bash", { command: `date +%N > made; echo ${n}-ok` }, `${n}-ok`)),
        ),
      ),
      "typing": typing(),
    },
  );

function inLog(megabytes: number): Scenario[] {
  const search = { path: "app.log", output_mode: "content" };
  return group(
    `log-${megabytes}mb`,
    { setUp: inputs.log(megabytes) },
    {
      "read-start": tool("Read", { file_path: "app.log" }, "INFO request served"),
      "read-end": tool("Read", { file_path: "app.log", offset: -10 }, "FATAL out of disk"),
      "grep-one": tool("Grep", { ...search, pattern: "FATAL" }, "FATAL out of disk"),
      "grep-all": tool("Grep", { ...search, pattern: "INFO" }, "INFO request served"),
      "cat": tool("Bash", { command: "cat app.log" }, "INFO request served", "FATAL out of disk"),
    },
  );
}

const resume = (turns: number): Deed => ({
  action() {
    const { args, turn, prints } = turnOf(mercury, []);
    return { args: [...args, "--continue"], turn: { ...turn, opening: [`step-${turns}`] }, prints };
  },
});

const HISTORY = command("usage --history", "claude-sonnet");

const inSession = (steps: number) =>
  group(
    `session-${steps}`,
    { setUp: inputs.sessions(1, steps) },
    {
      run: { ...turn(echoes(mercury, steps)), setUp: undefined },
      resume: resume(steps),
      typing: typing(["--continue"], `step-${steps}`),
    },
  );

/** A turn whose command prints this much takes about 25 KB of a journal. */
const [LOUD_BYTES, TURNS_TO_MB] = [22_000, 40];

const inJournal = (megabytes: number) =>
  group(
    `journal-${megabytes}mb`,
    { setUp: inputs.sessions(1, megabytes * TURNS_TO_MB, LOUD_BYTES) },
    {
      resume: within({ wallMs: 500 }, resume(megabytes * TURNS_TO_MB)),
      attach: hosted(`runner-attach ${megabytes * TURNS_TO_MB}`),
    },
  );

const inHistory = (megabytes: number) =>
  group(
    `history-${megabytes}mb`,
    { setUp: inputs.sessions(megabytes / 5, 5 * TURNS_TO_MB, LOUD_BYTES) },
    { usage: within({ wallMs: 5000, memoryMb: 150 }, HISTORY), search: command("sessions search absent", "") },
  );

const amongSessions = (count: number) =>
  group(
    `saved-${count}`,
    { setUp: inputs.sessions(count, 2) },
    {
      list: within(count <= 2000 ? { wallMs: 100 } : {}, command("sessions list", "Do the task")),
      search: command("sessions search step-2", "step-2"),
      usage: HISTORY,
      resume: resume(2),
      picker: view("sessions", "Do the task"),
    },
  );

const withMcp = (count: number) =>
  group(
    `mcp-${count}`,
    { setUp: inputs.mcpTools(count) },
    {
      list: command("mcp list", "many"),
      search: tool("ToolSearch", { query: "tool_7" }, "mcp__many__tool_7"),
      call: turn(numbered(count / 10, (n) => step(`mcp__many__tool_${n}`, {}, `ran ${n}`))),
    },
  );

const withSkills = (count: number) =>
  group(
    `skills-${count}`,
    { setUp: inputs.skills(count) },
    { use: tool("Skill", { skill: "skill-7" }, "Follow skill-7") },
  );

const withFacts = (count: number) =>
  group(
    `facts-${count}`,
    { setUp: inputs.facts(count) },
    {
      recall: within({ eachMs: 100 }, tool("Recall", { query: "service 777" }, "port 1777")),
      retain: tool("Retain", { items: [{ content: "Staging is on port 8443" }] }, "seq:"),
    },
  );

const crew = (count: number): Scenario => ({
  name: `crew-${count}/run`,
  target: { memoryMb: 150 },
  action() {
    const task = { description: "A part", prompt: "Do a part", run_in_background: true };
    const action = turnOf(mercury, numbered(count, (n) => step("Crewmate", { ...task, name: `mate${n}` }, `mate${n}`)));
    return { ...action, turn: { ...action.turn, sideBySide: count } };
  },
});

/** Calls that differ by a number, so that no verdict can be remembered, each with its decision. */
const DECISIONS = [
  (n: number) => ({ tool: "Bash", input: { command: `git log -${n} | grep fix | wc -l` }, decision: "allow" }),
  (n: number) => ({ tool: "Bash", input: { command: `npm test && git push origin topic-${n}` }, decision: "ask" }),
  (n: number) => ({ tool: "Read", input: { file_path: `src/file${n}.ts` }, decision: "allow" }),
  (n: number) => ({ tool: "Write", input: { file_path: `src/file${n}.ts` }, decision: "ask" }),
];

const decisions = (items: number): Scenario => ({
  name: `decisions-${items}/check`,
  items,
  target: { eachMs: 0.3 },
  action() {
    const calls = numbered(items, (number) => DECISIONS[number % DECISIONS.length]!(number));
    return {
      args: ["permissions", "check", "-"],
      stdin: calls.map(({ tool, input }) => JSON.stringify({ tool, input })).join("\n"),
      prints: calls.map(({ decision }) => `"decision":"${decision}"`),
    };
  },
});

const ON_NODE = { version: VERSION, models: MODELS, run: turn(), shell50: TOOLS.bash!, typing: typing() };

export const SCENARIOS: Scenario[] = [
  ...group("verb", { target: { wallMs: 50 } }, VERBS),
  ...group("tool", {}, TOOLS),
  ...SANDBOX,
  ...group(
    "npm",
    { setUp: inputs.npmInstall, through: (world) => [BUILDS.node[0], inputs.launcherOf(world)] },
    ON_NODE,
  ),
  ...group("bundle", { through: () => BUILDS.node }, { ...ON_NODE, version: within({ wallMs: 70 }, VERSION) }),
  ...group("host", {}, HOSTS),
  ...DAEMON_SCENARIOS,
  ...group("screen", {}, SCREENS),
  ...inRepository("10k", 10_000),
  ...inRepository("100k", 100_000),
  ...flowAmong("10k", 10_000, 20),
  ...flowAmong("100k", 100_000, 60),
  ...[20, 200].flatMap(inLog),
  ...[500, 5000].flatMap(inSession),
  ...[5, 50].flatMap(inJournal),
  ...[5, 50].flatMap(carriedOver),
  ...[100, 1000].flatMap(inHistory),
  ...[500, 2000, 5000].flatMap(amongSessions),
  ...[100, 1000].flatMap(amongFiles),
  ...[1200, 4000].flatMap(amongPictures),
  ...FEATURE_SCENARIOS,
  ...[10, 100].flatMap(inChat),
  ...[30, 300].flatMap(withMcp),
  ...[30, 300].flatMap(withSkills),
  ...[1000, 10_000].flatMap(withFacts),
  ...[2, 16].map(crew),
  ...[1000, 10_000].map(decisions),
];

// The rarer tools and verbs, each at two sizes, so that one which grows faster than its input shows.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { JsonObject } from "../../lib/protocol/messages.ts";
import { cached, condaPrograms, run } from "../live/support/cache.ts";
import { mercury } from "./contenders.ts";
import * as inputs from "./inputs.ts";
import { PROMPT } from "./job.ts";
import { runIsolated, type World } from "./run-isolated.ts";
import { command, type Deed, group, type Scenario, step, tool, turn } from "./scenario.ts";
import { jobOf, numbered, turnOf } from "./workloads.ts";

const joined = (count: number, make: (number: number) => string) => numbered(count, make).join("");
const lineOf = (n: number) => `  const size_${n} = measure(${n});\n`;

/** There and back, so that each run finds the files as they were. */
const WAYS = [["measure", "weigh"], ["weigh", "measure"]] as const;

const hunkOf = (n: number, from: string, to: string) =>
  `@@\n-${lineOf(n).replace("measure", from)}+${lineOf(n).replace("measure", to)}`;

const patches = (body: (from: string, to: string) => string) =>
  turn(WAYS.map((way) => step("ApplyPatch", { patch: `*** Begin Patch\n${body(...way)}*** End Patch` }, "Edited")));

const edits = (input: (from: string, to: string) => JsonObject) =>
  turn(WAYS.map((way) => step("Edit", input(...way), "Edited")));

/** A file of `size` lines, and a twentieth as many short ones. */
function editing(size: number): Scenario[] {
  function setUp(world: World): void {
    world.write("long.txt", joined(size, lineOf));
    for (const n of numbered(size / 20, Number)) world.write(`many/${n}.txt`, lineOf(n));
  }
  const file_path = "long.txt";
  return group(
    `edit-${size}`,
    { setUp },
    {
      "patch-hunks": patches((...way) =>
        `*** Update File: ${file_path}\n${joined(size / 10, (n) => hunkOf(n * 10, ...way))}`
      ),
      "patch-files": patches((...way) =>
        joined(size / 20, (n) => `*** Update File: many/${n}.txt\n${hunkOf(n, ...way)}`)
      ),
      "many-edits": edits((from, to) => ({
        file_path,
        edits: numbered(size / 20, (n) => ({ old_string: `${from}(${n * 20})`, new_string: `${to}(${n * 20})` })),
      })),
      "replace-all": edits((old_string, new_string) => ({ file_path, old_string, new_string, replace_all: true })),
      "loose": edits((from, to) => ({
        file_path,
        old_string: `\tconst size_${size} =  ${from}(${size});`,
        new_string: `\tconst size_${size} = ${to}(${size});`,
      })),
      "miss": turn([
        step("Edit", { file_path, old_string: lineOf(size).replace("const", "let"), new_string: "" }, "nearest match"),
        step("Edit", { file_path: "many/1.txt", old_string: "const", new_string: "const" }, "the same"),
      ]),
    },
  );
}

function languageServer(size: number): Scenario[] {
  function setUp(world: World): void {
    inputs.languageServer(world);
    for (const n of numbered(size, Number)) world.write(`f${n}.php`, "use size\n".repeat(10));
  }
  const rename = (symbol: string, newName: string) =>
    step("LspRename", { file_path: "a.php", symbol, line: 1, newName, apply: true }, `in ${size + 1} files`);
  return group(
    `lsp-${size}`,
    { setUp },
    {
      references: tool(
        "LspRead",
        { operation: "findReferences", file_path: "a.php", symbol: "size", line: 1 },
        "a.php:2",
      ),
      rename: turn([rename("size", "width"), rename("width", "size")]),
    },
  );
}

/** Programs that print `size` lines. */
const output = (size: number): Scenario[] =>
  group(
    `output-${size}`,
    {},
    {
      "terminal": tool("Terminal", { command: `seq ${size}; echo over`, wait_for: "over" }, `${size}`),
      "terminal-keys": turn([
        step("Terminal", { command: "PS1='$ ' bash --norc" }, "$"),
        step(
          "Terminal",
          { keys: `echo ${"word ".repeat(size / 100)}| wc -w<Enter>`, wait_for: `^${size / 100}` },
          `${size / 100}`,
        ),
        step("TaskStop", { task_id: "main" }, "Stopped"),
      ]),
      "wait": turn([
        step(
          "Bash",
          { command: `seq ${size}; echo over; sleep 60`, description: "job", run_in_background: true },
          "Started",
        ),
        step("Wait", { id: "job", until: "over" }, "Matched"),
        step("TaskStop", { task_id: "job" }, "Stopped"),
      ]),
      "service": turn([
        step("Service", {
          op: "start",
          name: "loud",
          command: "sh",
          args: ["-c", `seq ${size}; echo over; sleep 60`],
          readiness: [{ kind: "log", regex: "over" }],
        }, "ready"),
        step("Service", { op: "logs", name: "loud" }, "over"),
      ]),
      "cell-js": tool("Eval", { language: "js", code: `for (let n = 1; n <= ${size}; n++) console.log(n)` }, `${size}`),
      "cell-py": tool("Eval", { language: "py", code: `for n in range(${size}): print(n + 1)` }, `${size}`),
      "until": turn([], "--until", `seq ${size}`),
      "passwords": tool(
        "Bash",
        { command: `seq -f 'GET https://a.test/in?user=me&password=hush-%g' ${size}` },
        "masked",
      ),
    },
  );

const SERVER = `const size = Number(process.argv[1]);
const hit = (_, n) => ({ url: "https://a.test/" + n, title: "Hit " + n, content: "Some words. ".repeat(20) });
require("http").createServer(({ url }, reply) => url.startsWith("/search")
  ? reply.end(JSON.stringify({ results: Array.from({ length: size }, hit) }))
  : reply.setHeader("content-type", "text/html").end(require("fs").readFileSync("page.html"))).listen(8421, "127.0.0.1")`;

/** A page of `size` items, and a search with as many hits. */
function web(size: number): Scenario[] {
  const url = "http://127.0.0.1:8421";
  function setUp(world: World): void {
    world.settings({ web: { searxngUrl: url } });
    world.write(
      "page.html",
      joined(size, (n) => `<li><a href="#${n}">Item ${n}</a> costs <b>${n}</b> <button>Buy ${n}</button>`),
    );
  }
  const readiness = [{ kind: "tcp", port: 8421 }];
  const serve = step("Service", {
    op: "start",
    name: "web",
    command: "node",
    args: ["-e", SERVER, `${size}`],
    readiness,
  }, "ready");
  return group(
    `web-${size}`,
    { setUp },
    {
      search: turn([serve, ...numbered(5, (n) => step("WebSearch", { query: `words ${n}` }, "Hit 9"))]),
      fetch: turn([serve, ...numbered(5, (n) => step("WebFetch", { url: `${url}/${n}` }, "Item 9"))]),
      browser: turn([
        step("Browser", { url: "page.html" }, "Buy 9"),
        ...numbered(2, () => step("Browser", {}, "Buy 9")),
      ]),
    },
  );
}

/** The live tests' cache has these programs, or installs them. */
function installedPrograms(size: number): Scenario[] {
  const folders: string[] = [];
  async function setUp(world: World): Promise<void> {
    const python = await cached("debugpy", async (folder: string) => {
      await run("python3", ["-m", "venv", folder]);
      await run(join(folder, "bin", "pip"), ["install", "--quiet", "debugpy"]);
    });
    folders.push(join(python, "bin"), await condaPrograms("powershell"));
    world.write(
      "main.py",
      `${joined(size, (n) => `size_${n} = ${n}\n`)}for n in range(${size * 10}): print(n)\nprint("over")\n`,
    );
  }
  const through = ({ env }: World) => [
    "env",
    `PATH=${folders.join(":")}:${env.PATH}`,
    "POWERSHELL_TELEMETRY_OPTOUT=1",
    ...mercury.program(),
  ];
  const script = joined(size, (n) => `Write-Output "line ${n}" | Select-Object -First 1\n`);
  return group(
    `programs-${size}`,
    { setUp, through },
    {
      powershell: turn(
        numbered(3, (n) => step("PowerShell", { command: `${script}"run ${n}"` }, `line ${size}`, `run ${n}`)),
      ),
      debug: turn([
        step(
          "Debug",
          { op: "launch", program: "main.py", breakpoints: [{ file: "main.py", line: size + 2 }] },
          "Paused",
        ),
        step("Debug", { op: "variables" }, "size_1"),
        step("Debug", { op: "evaluate", expression: `size_${size} + 1` }, `${size + 1}`),
        step("Debug", { op: "continue" }, "code 0"),
      ]),
    },
  );
}

/** A turn that plans, after reading some files. */
const planning = (reads: number): Deed => ({
  action() {
    const steps = numbered(
      reads,
      (n) => step("Read", { file_path: `src/part${Math.floor(n / 100)}/file${n}.ts` }, "export"),
    );
    const { args, ...action } = turnOf(mercury, steps);
    return { ...action, args: args.map((arg) => (arg === PROMPT ? `/plan ${PROMPT}` : arg)) };
  },
});

/** A project of `size` files, all of which a session has changed. */
function afterChanges(size: number): Scenario[] {
  const change = tool("Bash", { command: "sed -i 's/;/;;/' src/*/*.ts; echo over" }, "over");
  function changeAll(world: World): void {
    const { failure } = runIsolated(world, jobOf(mercury, world, change.action()));
    if (failure) throw new Error(`Cannot change the files: ${failure}`);
  }
  function setUp(world: World): void {
    inputs.repository(size)(world);
    changeAll(world);
  }
  return group(
    `changed-${size}`,
    { setUp },
    {
      "diff": command("run /diff", "export const value"),
      "plan": planning(size / 10),
      "cell-tools": tool("Eval", {
        language: "js",
        code: `for (let n = 0; n < ${size / 10}; n++) await tool.Read({ file_path: "src/needle.md" }); "over"`,
      }, "over"),
      "change": change,
      "rewind": { beforeEach: changeAll, ...command("sessions rewind", "src/part") },
    },
  );
}

/** A set-up of Claude Code's with `size` rules, and a tenth as many hooks and servers. */
function importing(size: number): Scenario[] {
  const hookOf = (n: number) => ({ matcher: "Edit", hooks: [{ type: "command", command: `format ${n}` }] });
  function setUp(world: World): void {
    world.write(join(world.home, ".claude", "settings.json"), {
      permissions: { allow: numbered(size, (n) => `Bash(make target-${n}:*)`) },
      hooks: { PostToolUse: numbered(size / 10, hookOf) },
    });
    const mcpServers = Object.fromEntries(numbered(size / 10, (n) => [`server${n}`, { command: `serve-${n}` }]));
    world.write(join(world.home, ".claude.json"), { mcpServers });
  }
  function beforeEach({ configHome }: World): void {
    for (const name of ["settings.json", "mcp.json"]) rmSync(join(configHome, name), { force: true });
  }
  return group(
    `import-${size}`,
    { setUp, beforeEach },
    { show: command("import --dry-run", "server1"), save: command("import --yes", "Brought over") },
  );
}

const inSession = (steps: number): Scenario[] =>
  group(
    `chat-${steps}`,
    { setUp: inputs.sessions(1, steps) },
    { export: command("run /export --continue", ".md"), context: command("run /context --continue", "tokens") },
  );

export const FEATURE_SCENARIOS: Scenario[] = [
  ...[2000, 20_000].flatMap(editing),
  ...[50, 500].flatMap(languageServer),
  ...[20_000, 200_000].flatMap(output),
  ...[500, 5000].flatMap(web),
  ...[100, 1000].flatMap(installedPrograms),
  ...[200, 2000].flatMap(afterChanges),
  ...[200, 2000].flatMap(importing),
  ...[500, 5000].flatMap(inSession),
  ...group(
    "completions",
    { target: { wallMs: 50 } },
    { zsh: command("completions zsh", "compdef"), fish: command("completions fish", "complete") },
  ),
];

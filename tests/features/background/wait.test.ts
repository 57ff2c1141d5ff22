import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { addressIn } from "../../../lib/features/background/wait-input.ts";
import { calls, replies, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { projectStore } from "../../../lib/workspace/project.ts";
import { openHost } from "../../support/host.ts";
import { runRows } from "../../support/run.ts";
import { isRunning } from "../../support/workbench.ts";
import { tempWorld } from "../../support/world.ts";
import { freePort } from "./free-port.ts";

const HAS_TERMINALS = !process.env.MERCURY_TEST_BUILD;
const gate = (name) => `until [ -e ${name} ]; do sleep 0.02; done`;
const open = (name) => calls("Bash", { command: `touch ${name}` });
const job = (command, more) => calls("Bash", { command, description: "job", run_in_background: true, ...more });
const wait = (input) => calls("Wait", { timeout: 60_000, ...input });
const start = (script, more) =>
  calls("Service", { op: "start", name: "web", command: "sh", args: ["-c", script], ...more });

async function turn(world, steps) {
  await using model = await scriptedModel([...steps, says("Done.")]);
  const run = await runRows(world, model, ["Go", "--mode", "flow"]);
  assert.deepEqual([run.stderr, run.outcome.status], ["", "completed"]);
  const anyId = (text) => text.replace(/(shell|service|crew)-[\da-f]+/g, "$1").replace(/pid \d+/g, "pid N");
  return {
    results: model.toolResults().map(anyId),
    statuses: run.ofType("tool_result").map(({ status }) => status),
    heard: model.requests.at(-1).messages.filter(({ role }) => role === "user").map(({ text }) => text).join("\n"),
  };
}

test("a command that passes its timeout goes on, and each line reaches the model once", async () => {
  await using world = tempWorld();
  const command = `cd .; echo one; ${gate("a")}; echo two; ${gate("b")}; printf '1%%\\r99%%\\rthree\\n'; exit 3`;
  const { results, statuses, heard } = await turn(world, [
    calls("Bash", { command, description: "build", timeout: 1000 }),
    open("a"),
    wait({ id: "build", until: "^tw" }),
    wait({ id: "build", until: "two", timeout: 0 }),
    replies(open("b"), wait({})),
    wait({ id: "build" }),
    wait({}),
    wait({ id: "other" }),
  ]);
  assert.match(results[0], /\n\[Its cd does not carry over: the shell is still in /);
  assert.match(results[0], /^one\n\[It passed its timeout, and is still running in the background as shell\..*"Wait"/);
  assert.deepEqual(
    [results[2], results[3], ...results.slice(5)],
    [
      "two\n[shell (build) is still running]\n[Matched ^tw]",
      "[shell (build) is still running. Nothing is new]\n[Waited 0 ms. two is only in output that was read before.]",
      "three\n[shell (build) has ended: Exit code 3]",
      "[shell (build) has ended: Exit code 3. You have had its report]",
      "Nothing is running, so there is no need to wait.",
      "Cannot wait for \"other\": there is no such task. Running now: none.",
    ],
  );
  assert.deepEqual([statuses[0], statuses[6]], ["ok", "error"]);
  assert.equal([...results, heard].join().match(/three/g).length, 1);
});

test("output that was read from a job's file is left out of its report", async () => {
  await using world = tempWorld();
  const fileIn = (request) => /output in (\S+\.txt)/.exec(JSON.stringify(request.messages))[1];
  const { heard } = await turn(world, [
    job(`echo result-$((6 * 7)); touch printed; ${gate("a")}`),
    calls("Bash", { command: gate("printed") }),
    (request) => calls("Read", { file_path: fileIn(request) }),
    calls("Bash", {
      command: `touch a; until grep -qs '"state":"ende[d]"' ${
        projectStore(world.place())
      }/*.jsonl; do sleep 0.02; done`,
    }),
  ]);
  assert.match(heard, /Exit code 0\. You have read all that it printed/);
  assert.doesNotMatch(heard, /result-42/);
});

test("a wait ends when a port or an address answers", async () => {
  const port = await freePort();
  await using world = tempWorld({
    "serve.cjs": `require("http").createServer((_, r) => r.writeHead(404).end()).listen(${port}, "127.0.0.1")`,
  });
  const url = `http://127.0.0.1:${port}/`;
  const { results } = await turn(world, [
    wait({ until: port, timeout: 0 }),
    job("node serve.cjs"),
    wait({ until: port }),
    wait({ id: "job", until: url }),
    calls("TaskStop", { task_id: "job" }),
  ]);
  const running = "[shell (job) is still running. Nothing is new]";
  assert.deepEqual(
    [results[0], results[2], results[3]],
    ["[Waited 0 ms.]", `${running}\n[${port} answers.]`, `${running}\n[${url} answers.]`],
  );
});

test("until is an address only when it can be nothing else", () => {
  const kinds = [3000, ":80", "localhost:5173", "[::1]:80", "http://a.test/", "error:404", "99999", "3 passed"]
    .map((until) => addressIn({ until })?.kind);
  assert.deepEqual(kinds, ["tcp", "tcp", "tcp", "tcp", "http", undefined, undefined, undefined]);
  assert.equal(addressIn({ until: "1.2.3.999:80" }), undefined);
});

test("a crewmate's report is the result of waiting for it", async () => {
  await using world = tempWorld();
  const lead = [
    calls("Crewmate", { description: "look", prompt: "Look around", name: "ada", run_in_background: true }),
    wait({ id: "ada" }),
    says("Done."),
  ];
  const { promise: isWaiting, resolve } = Promise.withResolvers();
  function either(request) {
    if (!request.tools.includes("Crewmate")) return isWaiting.then(() => says("Found it."));
    if (lead.length === 2) resolve();
    return lead.shift();
  }
  await using model = await scriptedModel([either, either, either, either]);
  await runRows(world, model, ["Go", "--mode", "flow"]);
  const { messages } = model.requests.at(-1);
  assert.match(model.lastToolResult(), /Found it\.[^]*has ended: completed/);
  assert.equal(JSON.stringify(messages.filter(({ role }) => role === "user")).includes("Found it."), false);
});

test("a new message cuts a wait short", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([job("sleep 600"), wait({}), says("Done.")]);
  const host = await openHost(world, model, { flags: ["--mode", "flow"] });
  await host.prompt("Go");
  await host.until(() => host.rows("tool_call")[1]);
  await host.prompt("Leave it", { priority: "now" });
  await host.outcome();
  assert.match(model.toolResults()[1], /cut short by a new message/);
  await host.close();
});

test("a service's output is not held back by its buffering", {
  skip: !HAS_TERMINALS || !existsSync("/usr/bin/perl"),
}, async () => {
  await using world = tempWorld();
  const script = "perl -e 'print qq(up\\n); while (<STDIN>) { print -t STDIN ? q(tty) : qq(got $_); exit 1 if /bye/ }'";
  const { results, heard } = await turn(world, [
    start(script, { readiness: [{ kind: "log", regex: "^up$" }] }),
    calls("Service", { op: "input", name: "web", text: "hello" }),
    wait({ id: "web", until: "got" }),
    calls("Service", { op: "input", name: "web", text: "bye" }),
    wait({ id: "web" }),
  ]);
  assert.equal(results[2], "up\ngot hello\n[service (web) is still running]\n[Matched got]");
  assert.doesNotMatch(results[4] + heard, /hello/);
  assert.equal((results[4] + heard).match(/got bye/g).length, 1);
});

test("a start that times out leaves no process, even of a project service", async () => {
  await using world = tempWorld();
  const readiness = [{ kind: "log", regex: "never" }];
  const { results } = await turn(world, [
    start("sleep 600 & echo $! > pid; wait", { lifecycle: "project", timeout: 1500, readiness }),
  ]);
  assert.match(results[0], /So it was stopped/);
  assert.equal(isRunning(world.read("pid")), false);
});

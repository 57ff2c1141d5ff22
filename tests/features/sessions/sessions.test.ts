import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { test } from "node:test";
import { openTranscript } from "../../../lib/doors/open-transcript.ts";
import { readRecords } from "../../../lib/journal/read-records.ts";
import { journalFile, sessionWithId, sidecarOf } from "../../../lib/journal/store.ts";
import { toMarkdown } from "../../../lib/journal/to-markdown.ts";
import { calls, says, scriptedModel, stalls } from "../../../lib/testing/scripted-model.ts";
import { projectStore } from "../../../lib/workspace/project.ts";
import { promptsIn, runRows, startRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

const [A, B, C] = ["a", "b", "c"].map((letter) => `${letter.repeat(8)}-0000-4000-8000-000000000000`);
const VIEWER = { show() {}, echo: false, partial: false };

const json = async (world, ...words) => JSON.parse((await world.mercury(["sessions", ...words, "--json"])).stdout);
const ids = async (world, ...words) => (await json(world, ...words)).map(({ id }) => id);

/** Saves a session of one prompt, and returns it still open. */
function open(world, id, text) {
  const transcript = openTranscript(world.place(), { id }, true, VIEWER);
  transcript.record({ type: "input", id: "1", kind: "prompt", content: [{ type: "text", text }] });
  return transcript;
}

function save(world, id, text, seconds) {
  open(world, id, text).close();
  utimesSync(journalFile(world.place(), id), seconds, seconds);
}

test("the list is newest first, marks what is live, and can cover every project", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("Hi")]);
  save(world, A, "Fix\n the \x1b[31mbug", 60);
  const live = open(world, B, "Second");
  mkdirSync(world.path("../other"));
  await runRows(world, model, ["Third", "--session-id", C, "--title", "Elsewhere"], { cwd: world.path("../other") });

  const { stdout } = await world.mercury(["sessions"], { env: { TZ: "Asia/Tokyo" } });
  assert.match(
    stdout,
    new RegExp(`^${B} .* 1 kB  live  Second\n${A}  1970-01-01 09:01      1 kB        Fix the bug\n$`),
  );
  assert.deepEqual((await json(world, "list", "--all", "--limit", "2")).map(({ title }) => title), ["Elsewhere", null]);
  assert.equal((await world.mercury(["sessions", "--limit", "0"])).code, 2);
  live.close();
});

test("files written in the same instant go by their recorded time", async () => {
  await using world = tempWorld();
  for (const [id, year] of [[A, 2002], [B, 2003], [C, 2001]]) {
    const file = journalFile(world.place(), id);
    world.write(file, `{"type":"journal","at":"2000","format":1}\n{"type":"closed","at":"${year}-01-01T00:00:00Z"}\n`);
    utimesSync(file, 60, 60);
  }
  assert.deepEqual(await ids(world), [B, A, C]);
});

test("a list takes all that it shows from a transcript's first line", async () => {
  await using world = tempWorld();
  save(world, A, "word ".repeat(100_000), 60);
  const file = journalFile(world.place(), A);
  world.write(file, `${readFileSync(file, "utf8").split("\n")[0]}\n`);
  assert.equal((await json(world))[0].prompt, "word ".repeat(40));
});

test("a session goes by the first input that the model reads", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("Hi")]);
  await runRows(world, model, ["/context", "--session-id", A]);
  await runRows(world, model, ["Fix the bug", "-r", A]);
  assert.match((await world.mercury(["sessions"])).stdout, / Fix the bug\n$/);
});

test("opening, retitling and closing a session leave it where it was, and the new title finds it", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("Hi")]);
  save(world, A, "Old", 60);
  save(world, B, "New", 120);
  const source = sessionWithId(world.place(), A);
  openTranscript(world.place(), { id: A, source }, true, VIEWER).close();
  const reopened = openTranscript(world.place(), { id: A, source }, true, VIEWER);
  reopened.record({ type: "choices", title: "Renamed" });
  reopened.close();

  assert.deepEqual((await json(world)).map(({ id, title }) => [id, title]), [[B, null], [A, "Renamed"]]);
  assert.equal([...readRecords(source.file)].at(-2).title, "Renamed");
  assert.equal((await runRows(world, model, ["Go on", "-r", "Renamed"])).outcome.session_id, A);
  assert.deepEqual(await ids(world), [A, B]);
});

test("delete asks first, refuses a live or unknown session, and leaves nothing behind", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([calls("Bash", { command: "seq 100000" }), says("Done")]);
  const { ofType } = await runRows(world, model, ["Count", "--session-id", A, "--mode", "flow", "--debug"]);
  const output = ofType("tool_result")[0].details.output_file;
  world.write(`${sidecarOf(journalFile(world.place(), A))}/note`, "beside it");
  const live = open(world, B, "Live");
  const remove = (words, stdin = "") => world.mercury(["sessions", "delete", ...words], { stdin });

  assert.match((await remove([A])).stderr, /pass --yes/);
  assert.match((await remove([B, "--yes"])).stderr, /is live in process/);
  assert.deepEqual([(await remove([C, "--yes"])).code, (await remove(["..", "--yes"])).code], [1, 1]);
  assert.equal(existsSync(output), true);
  live.close();
  assert.deepEqual([(await remove([A], "y\n")).code, (await remove([B, "--yes"])).code], [0, 0]);
  assert.deepEqual(readdirSync(projectStore(world.place()), { recursive: true }), ["output"]);
  assert.deepEqual(readdirSync(`${world.configHome}/debug`), []);
});

test("search finds every word anywhere in the text, and nothing in the format", async () => {
  await using world = tempWorld({ "a.txt": "the \"Café\" path is C:\\temp\n" });
  await using model = await scriptedModel([calls("Read", { file_path: "a.txt" }), says("All read")]);
  await runRows(world, model, ["Open the file", "--session-id", A]);
  save(world, B, `${"x".repeat(100)} open (sesame)`, 60);

  assert.deepEqual(await ids(world, "search", "OPEN"), [A, B]);
  assert.deepEqual(await ids(world, "search", "open", "\"CAFÉ\"", "c:\\temp"), [A]);
  assert.deepEqual(await ids(world, "search", "sessionId"), []);
  assert.equal((await json(world, "search", "(sesame)"))[0].snippet, `…${"x".repeat(34)} open (sesame)`);
});

test("an export keeps the user's text as text", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("**Yes**, `<b>` <img src=x> ![a](b)\n```html\n<p>")]);
  await runRows(world, model, ["```\n# <b>no</b>", "--title", "A <i>*title*"]);
  assert.equal(
    (await world.mercury(["sessions", "export", "A <i>*title*"])).stdout,
    "# A \\<i\\>\\*title\\*\n\n## User\n\n````text\n```\n# <b>no</b>\n````\n\n## Mercury\n\n"
      + "**Yes**, `<b>` \\<img src=x> \\![a](b)\n```html\n<p>\n```\n",
  );
  assert.equal(
    toMarkdown("T", [
      { type: "tool_call", tool: "Bash", input: {} },
      { type: "tool_result", status: "error", output: "no" },
    ]),
    "# T\n\n**Bash**\n\n```json\n{}\n```\n\nResult (error):\n\n```text\nno\n```\n",
  );
});

test("a live session can be forked: the source is untouched, its cost counted once, and Sovereign left behind", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([calls("Bash", { command: "true" }), stalls(), says("Copy")]);
  const first = startRows(world, model, ["First", "--session-id", A, "--title", "Mine", "--sovereign"]);
  while (model.requests.length < 2) await new Promise((resolve) => setTimeout(resolve, 5));
  const { size } = statSync(journalFile(world.place(), A));

  const fork = await runRows(world, model, ["Second", "-r", "Mine", "--fork", "--session-id", B]);

  assert.deepEqual([fork.outcome.session_id, fork.ofType("session")[0].mode], [B, "default"]);
  assert.equal(fork.ofType("session")[0].resume_of, A);
  assert.deepEqual(promptsIn(model.requests[2]), ["First", "Second"]);
  assert.equal(statSync(journalFile(world.place(), A)).size, size);
  assert.deepEqual((await json(world)).map(({ title, prompt }) => [title, prompt]), [
    [null, "First"],
    ["Mine", "First"],
  ]);
  const { bySession, byTool } = JSON.parse((await world.mercury(["usage", "--history", "--json"])).stdout);
  assert.deepEqual([bySession.map(({ steps }) => steps), byTool[0].calls], [[1, 1], 1]);
  first.child.kill();
});

test("wrong session flags are refused, and an id resumes from any folder", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("Hi")]);
  save(world, A, "Old", 60);
  for (const [words, code] of [
    [["--fork"], 2],
    [["--session-id", "../x"], 2],
    [["-c", "--session-id", B], 2],
    [["--session-id", A], 1],
  ]) {
    assert.equal((await runRows(world, model, ["Hi", ...words])).code, code);
  }
  const { ofType } = await runRows(world, model, ["Hi", "-r", A.toUpperCase()], { cwd: world.home });
  assert.equal(ofType("session")[0].cwd, world.project);
});

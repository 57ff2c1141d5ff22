import assert from "node:assert/strict";
import { appendFileSync, existsSync, statSync } from "node:fs";
import { test } from "node:test";
import { readBook } from "../../../lib/programs/tune/book/book.ts";
import { tunePath } from "../../../lib/programs/tune/workshop.ts";
import { calls, fails, replies, says, scriptedModel, thinks } from "../../../lib/testing/scripted-model.ts";
import { rewinding } from "../../support/rewinding.ts";
import { journalsOf, runRows } from "../../support/run.ts";
import { jsonLines, tempWorld } from "../../support/world.ts";

async function record(world, words, ...script) {
  await using model = await scriptedModel(script);
  await runRows(world, model, words);
}

async function bookOf(world, env) {
  const { code, stdout, stderr } = await world.mercury(["tune", "book", "--out", "book.jsonl"], { env });
  assert.equal(code, 0, stderr);
  return { book: jsonLines(world.read("book.jsonl")), summary: stdout };
}

/** Each conversation's words, without the system prompt and Mercury's news. */
const wordsOf = (book) =>
  book.map(({ messages }) =>
    messages.slice(1).map(({ content }) => content.replace(/<mercury>[^]*<\/mercury>\s*/, ""))
  );

test("a turn becomes chat messages with its calls, reasoning and tool schemas", async () => {
  await using world = tempWorld({ "port.txt": "80" });
  const read = replies(thinks("Look first."), calls("Read", { file_path: "port.txt" }));
  await record(world, ["Which port?", "--brief", "Be brief.", "--toolset", "Read"], read, says("It is 80."));
  const { book: [{ split, messages, tools }, ...others], summary } = await bookOf(world);
  const [system, user, call, result, answer] = messages;
  const id = call.tool_calls[0].id;

  assert.deepEqual([split, others, messages.length], ["train", [], 5]);
  assert.match(system.content, /^Be brief\./);
  assert.match(user.content, /Which port\?$/);
  assert.deepEqual(call, {
    role: "assistant",
    content: "",
    reasoning_content: "Look first.",
    tool_calls: [{ id, type: "function", function: { name: "Read", arguments: { file_path: "port.txt" } } }],
  });
  assert.deepEqual([result.role, result.name, result.tool_call_id], ["tool", "Read", id]);
  assert.deepEqual(answer, { role: "assistant", content: "It is 80." });
  assert.deepEqual(tools.map((tool) => [tool.function.name, tool.function.parameters.required]), [["Read", [
    "file_path",
  ]]]);
  assert.equal(
    summary,
    `Sessions       1 (0 held out)
Turns          1 in 1 conversation
Replies        2 with 1 tool call
Turns left out 0 unfinished, 0 rewound, 0 duplicate
Secrets masked 0
Book           ${world.path("book.jsonl")}
`,
  );
  assert.equal(statSync(world.path("book.jsonl")).mode & 0o777, 0o600);
});

test("rewound turns are left out, and summarised ones are kept whole", async () => {
  await using world = tempWorld();
  {
    await using session = await rewinding(world, { capture: false });
    for (const id of ["a", "b", "c"]) await session.turn(id, says(`Reply ${id}`));
    await session.rewind("b", { mode: "conversation" });
    await session.turn("d", says("Reply d"));
    session.transcript.record({ type: "compaction", method: "summary", summary: "Much happened.", keepFrom: 99 });
    await session.turn("e", says("Reply e"));
  }
  const { book, summary } = await bookOf(world);
  assert.deepEqual(wordsOf(book), [["Prompt a", "Reply a", "Prompt d", "Reply d", "Prompt e", "Reply e"]]);
  assert.match(summary, /0 unfinished, 2 rewound, 0 duplicate/);
});

test("a failed turn breaks a conversation, and a fork's copies and a repeat are dropped", async () => {
  await using world = tempWorld({ "a.txt": "a" });
  await record(world, ["One"], says("First"));
  await record(world, ["-c", "Two"], calls("Read", { file_path: "a.txt" }), fails(400));
  await record(world, ["-c", "Three"], says("Third"));
  appendFileSync(journalsOf(world)[0], "{\"type\":\"rep\n");
  await record(world, ["-c", "--fork", "Four"], says("Fourth"));
  await record(world, ["One"], says("First"));
  const { book, summary } = await bookOf(world);
  assert.deepEqual(wordsOf(book), [["One", "First"], ["Three", "Third"], ["Four", "Fourth"]]);
  assert.match(summary, /2 \(1 held out\)[^]*2 unfinished, 0 rewound, 3 duplicate/);
  assert.equal(book[0].split, book[1].split);
  assert.notEqual(book[0].split, book[2].split);
});

test("secrets of the environment, .env and the sign-ins are masked, and so are those with a shape", async () => {
  await using world = tempWorld({ ".env": "\ufeffDEPLOY_TOKEN=\"from-the-file\"\r\nPORT=80808080\r\n" });
  await record(
    world,
    ["from-the-shell from-the-file from-a-sign-in 80808080 DB_PASSWORD=Tr0ub4dor"],
    says("Use Tr0ub4dor."),
  );
  world.write(`${world.configHome}/.credentials.json`, { openai: { kind: "key", key: "from-a-sign-in" } });
  const { book } = await bookOf(world, { MY_SECRET: "from-the-shell" });
  assert.deepEqual(wordsOf(book), [[
    "[masked:MY_SECRET] [masked:DEPLOY_TOKEN] [masked:API_KEY] 80808080 DB_PASSWORD=[masked:secret]",
    "Use [masked:secret].",
  ]]);
});

test("with nothing to learn from, each stage stops with the cause and writes nothing", async () => {
  await using world = tempWorld({ "empty.jsonl": "\n" });
  const cases = [
    [[], /no saved session has a completed turn/],
    [["reason"], /there is no such file; run mercury tune book/],
    [["train", "--book", "empty.jsonl"], /it has no reply to train on/],
    [["install"], /no trained adapter; run mercury tune train/],
  ];
  for (const [words, cause] of cases) {
    const { code, stderr } = await world.mercury(["tune", ...words]);
    assert.equal(code, 1);
    assert.match(stderr, cause);
  }
  assert.equal(existsSync(tunePath(world.place())), false);
});

test("an edited book is read with its BOM and CRLF, and a bad line is named", async () => {
  const line = JSON.stringify({ messages: [{ role: "assistant", content: "Hello" }] });
  await using world = tempWorld({ good: `\ufeff${line}\r\n\r\n`, bad: `${line}\n{"messages":1}\n` });
  assert.deepEqual(readBook(world.path("good")), [{ split: "train", ...JSON.parse(line) }]);
  assert.throws(() => readBook(world.path("bad")), /conversation 2: .*messages/);
});

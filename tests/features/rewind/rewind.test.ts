import assert from "node:assert/strict";
import { appendFileSync, chmodSync, existsSync, readdirSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { sidecarOf } from "../../../lib/journal/store.ts";
import { bash, commitAll, edit, opaque, read, rewinding, treeOf, write } from "../../support/rewinding.ts";
import { promptsIn } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

const brief = ({ outcome, refusal, files_refused }) => [outcome, refusal, files_refused].filter(Boolean);
const folderOf = (session) => join(sidecarOf(session.transcript.journal.file), "checkpoints");

test("a dry run says what a rewind does, the rewind does it, and an undo takes it back", async () => {
  await using world = tempWorld({ "a.txt": "one\n", "b.txt": "b\n" });
  await using session = await rewinding(world);
  await session.turn("1", read("a.txt"), edit("a.txt", "one", "two"));
  const afterFirst = treeOf(world.project);
  await session.turn("2", edit("a.txt", "two", "three"), write("new/deep/c.txt", "c\nc\n"), bash("rm b.txt"));
  const afterSecond = treeOf(world.project);

  const files = ["a.txt", "b.txt", "new/deep/c.txt"].map(world.path);
  const code = { files_changed: files, files_inferred: [files[1]], insertions: 2, deletions: 3 };
  assert.deepEqual(await session.rewind("2", { dry_run: true }), {
    outcome: "applied",
    mode: "code",
    dry_run: true,
    code,
  });
  assert.deepEqual(treeOf(world.project), afterSecond);
  assert.deepEqual(await session.rewind("2"), { outcome: "applied", mode: "code", code });
  assert.deepEqual(treeOf(world.project), afterFirst);
  assert.deepEqual(session.facts(), {
    capture: true,
    source: "initialize",
    restorable: ["1", "2"],
    files,
    undo: { files },
  });
  assert.equal((await session.rewind("2")).outcome, "noop");

  await session.turn("3");
  const news = session.model.requests.at(-1).messages.map(({ text }) => text).join("\n");
  assert.ok(
    news.includes(`rewound your changes to these files. Read a file again before you rely on it.\n${files.join("\n")}`),
  );

  assert.equal((await session.undo()).outcome, "applied");
  assert.deepEqual(treeOf(world.project), afterSecond);
  assert.deepEqual(brief(await session.undo()), ["refused", "no-checkpoint"]);
});

test("rewinds follow one another, and are undone the latest first", async () => {
  await using world = tempWorld({ a: "0" });
  await using session = await rewinding(world);
  for (const id of ["1", "2", "3"]) await session.turn(id, bash(`printf ${id} > a`));
  const seen = [];
  for (const step of [() => session.rewind("3"), () => session.rewind("1"), session.undo, session.undo]) {
    await step();
    seen.push(world.read("a"));
  }
  assert.deepEqual(seen, ["2", "0", "2", "3"]);
});

test("both halves go back together, and the conversation goes back alone even with capture off", async () => {
  await using world = tempWorld();
  {
    await using session = await rewinding(world);
    await session.turn("1");
    await session.turn("2", write("a", "a"));
    const { conversation } = await session.rewind("2", { mode: "both" });
    assert.deepEqual([conversation, treeOf(world.project)], [{ turn_uuid: "2", removed: 4 }, {}]);
  }
  await using session = await rewinding(world, { capture: false, continue: true });
  await session.turn("3", write("b", "b"));
  assert.deepEqual(promptsIn(session.model.requests.at(-1)), ["Prompt 1", "Prompt 3"]);
  assert.deepEqual(brief(await session.rewind("3", { mode: "both" })), ["refused", "capture-off"]);
  assert.equal((await session.rewind("3", { mode: "conversation" })).outcome, "applied");
  await session.turn("4");
  assert.deepEqual([promptsIn(session.model.requests.at(-1)), world.read("b")], [["Prompt 1", "Prompt 4"], "b"]);
  assert.deepEqual(session.facts(), { capture: false, source: "headless", restorable: [] });
});

test("a rewind is refused during a turn, and for a message that is unknown, rewound or summarised", async () => {
  await using world = tempWorld();
  await using session = await rewinding(world);
  const refusals = [];
  const tryBoth = async (id) => refusals.push((await session.rewind(id, { mode: "both" })).refusal);
  await session.turn("1", write("a", "a"), () => tryBoth("1"));
  await tryBoth("none");
  await session.turn("2");
  await session.rewind("2", { mode: "conversation" });
  session.transcript.record({ type: "compaction", method: "summary", summary: "So far.", keepFrom: 99 });
  await tryBoth("2");
  await tryBoth("1");
  assert.deepEqual([refusals, world.read("a")], [["turn-active", "not-found", "not-found", "before-compaction"], "a"]);
  assert.equal((await session.rewind("1")).outcome, "applied");
});

test("a long rewind lets other work run, but no turn of its own session", async () => {
  await using world = tempWorld();
  await using session = await rewinding(world);
  await session.turn("1", bash("for name in $(seq 1000); do echo $name > $name; done"));
  const counts = new Set();
  const count = () => readdirSync(world.project).length;
  const timer = setInterval(() => counts.add(count()));
  const rewound = session.rewind("1", { mode: "both" }).finally(() => clearInterval(timer));
  await session.turn("2", () => assert.equal(count(), 0));
  assert.equal((await rewound).outcome, "applied");
  assert.ok([...counts].some((each) => each > 0 && each < 1000));
  assert.deepEqual([...session.transcript.history.context.inputs.keys()], ["2"]);
});

test("the user's edits, after the agent's or between two of them, refuse the whole rewind", async () => {
  await using world = tempWorld({ after: "0\n", between: "0\n", plain: "0\n", theirs: "0\n" });
  await using session = await rewinding(world);
  const userEdits = (file) => () => appendFileSync(world.path(file), "user\n");
  await session.turn(
    "1",
    bash("echo 1 | tee -a after between plain"),
    userEdits("between"),
    userEdits("theirs"),
    bash("echo 2 >> between"),
    userEdits("after"),
  );
  const before = treeOf(world.project);
  const drifted = ["after", "between"];
  assert.deepEqual(brief(await session.rewind("1", { mode: "both" })), ["refused", "drift", drifted.map(world.path)]);
  assert.equal((await session.restore("1", "between")).refusal, "drift");
  assert.deepEqual([treeOf(world.project), session.transcript.history.context.inputs.has("1")], [before, true]);

  await session.rewind("1", { keep_files: drifted });
  assert.deepEqual([...drifted, "plain", "theirs"].map(world.read), [
    "0\n1\nuser\n",
    "0\n1\nuser\n2\n",
    "0\n",
    "0\nuser\n",
  ]);
  userEdits("plain")();
  assert.deepEqual(brief(await session.undo()), ["refused", "drift", [world.path("plain")]]);
});

test("inferred files can be left out, and one file can be restored alone", async () => {
  await using world = tempWorld({ shell: "0" });
  await using session = await rewinding(world);
  await session.turn("1", write("a", "a"), write("b", "b"), bash("printf 1 > shell"));
  assert.deepEqual((await session.restore("1", "a")).code.files_changed, [world.path("a")]);
  assert.equal((await session.restore("1", "other")).refusal, "no-checkpoint");
  assert.deepEqual((await session.rewind("1", { skip_inferred: true })).code.files_changed, [world.path("b")]);
  assert.deepEqual([readdirSync(world.project), world.read("shell")], [["shell"], "1"]);
});

test("a folder that the agent made stays while it holds a file of the user's", async () => {
  await using world = tempWorld();
  await using session = await rewinding(world);
  await session.turn("1", write("docs/a", "a"), () => world.write("docs/mine", "mine"));
  assert.equal((await session.rewind("1")).outcome, "applied");
  assert.deepEqual(readdirSync(world.path("docs")), ["mine"]);
});

test("nothing is restored through a link that has taken a folder's place", async () => {
  await using world = tempWorld({ "src/a": "a", "../elsewhere/other": "" });
  await using session = await rewinding(world);
  await session.turn("1", bash("rm src/a"));
  rmSync(world.path("src"), { recursive: true });
  symlinkSync(world.path("../elsewhere"), world.path("src"));
  assert.deepEqual(brief(await session.rewind("1")), ["refused", "drift", [world.path("src/a")]]);
  assert.deepEqual(readdirSync(world.path("../elsewhere")), ["other"]);
});

test("a rewind that fails part way changes nothing", { skip: process.getuid() === 0 }, async () => {
  await using world = tempWorld({ a: "0", "z/b": "0" });
  await using session = await rewinding(world);
  await session.turn("1", bash("echo 1 > a; touch new; rm z/b"));
  chmodSync(world.path("z"), 0o555);
  const before = treeOf(world.project);
  const result = await session.rewind("1");
  const after = treeOf(world.project);
  chmodSync(world.path("z"), 0o755);
  assert.deepEqual([result.refusal, after, session.facts().undo], ["restore-failed", before, undefined]);
  assert.equal((await session.rewind("1")).outcome, "applied");
});

test("checkpoints survive a resume and a torn line, and a damaged backup is never put back", async () => {
  await using world = tempWorld({ a: "0" });
  const resumed = (capture) => rewinding(world, { capture, continue: true });
  {
    await using session = await rewinding(world, { capture: false });
    await session.turn("off");
  }
  {
    await using session = await resumed(true);
    await session.turn("quiet");
    await session.turn("1", bash("printf 1 > a"));
    appendFileSync(join(folderOf(session), "ledger.jsonl"), "\n{\"input\":\"1\",\"by");
    await session.turn("2", bash("printf 2 > a"));
  }
  await using session = await resumed(true);
  assert.deepEqual(session.facts().restorable, ["quiet", "1", "2"]);
  assert.equal((await session.rewind("off")).refusal, "no-checkpoint");
  await session.rewind("2");
  assert.equal(world.read("a"), "1");
  const backups = join(folderOf(session), "backups");
  for (const name of readdirSync(backups)) appendFileSync(join(backups, name), "damage");
  assert.deepEqual(brief(await session.rewind("1")), ["refused", "backup-missing", [world.path("a")]]);
});

test("old checkpoints expire, and an ephemeral session leaves none", async () => {
  await using world = tempWorld({ a: "0" });
  const folders = [];
  for (const days of [29, 31, 0]) {
    await using session = await rewinding(world);
    await session.turn("1", bash("echo 1 >> a"));
    folders.push(folderOf(session));
    utimesSync(join(folderOf(session), "ledger.jsonl"), new Date(), new Date(Date.now() - days * 86_400_000));
  }
  assert.deepEqual(folders.map((folder) => existsSync(folder)), [true, false, true]);
  {
    await using session = await rewinding(world, { ephemeral: true });
    await session.turn("1", bash("rm a"));
    await session.rewind("1");
    assert.equal(world.read("a"), "01\n1\n1\n");
  }
  const left = readdirSync(world.env.TMPDIR, { recursive: true, withFileTypes: true });
  assert.deepEqual(left.filter((entry) => entry.isFile()), []);
});

test("ignored files go back like any other", async () => {
  await using world = tempWorld({ ".gitignore": "out/\n.env\n", "out/tracked": "0", ".env": "0", "out/named/a": "0" });
  await commitAll(world);
  world.git("add", "-f", "out/tracked");
  world.write(".git/info/exclude", "*.log");
  await using session = await rewinding(world);
  const build = opaque(world, "echo 1 | tee out/tracked out/built run.log");
  await session.turn("1", build, read(".env"), edit(".env", "0", "1"), bash("rm -r out/named"));
  const { code } = await session.rewind("1");
  assert.deepEqual(code.files_changed, [".env", "out/built", "out/named/a", "out/tracked", "run.log"].map(world.path));
});

test("a change to the ignore rules makes no file look created or deleted", async () => {
  await using world = tempWorld({ ".gitignore": ".env\ncache/\n", "app/.env": "key", "cache/a": "a", "notes": "mine" });
  await using session = await rewinding(world);
  const script = "printf 'notes\\ndeps\\n' > .gitignore; mkdir deps; touch deps/a app/new";
  await session.turn("1", opaque(world, script), bash("sh -c :"));
  const { code } = await session.rewind("1");
  assert.deepEqual(code.files_changed, [".gitignore", "app/new", "deps/a"].map(world.path));
});

test("a file that was moved in goes back, and an edit through a link is reversed at its target", async () => {
  await using world = tempWorld({ "../outside/gift": "gift", "../outside/target": "0" });
  symlinkSync("../outside/target", world.path("link"));
  const trees = () => [treeOf(world.project), treeOf(world.path("../outside"))];
  const before = trees();
  await using session = await rewinding(world);
  await session.turn("1", bash("mv ../outside/gift ."), read("link"), edit("link", "0", "1"));
  await session.rewind("1");
  assert.deepEqual(trees(), before);
});

test("a home is watched like a project, but for its hidden folders, which it says once", async () => {
  await using world = tempWorld({ "../home/notes/a": "0", "../home/.config/named": "0", "../home/.cache/x": "0" });
  await using session = await rewinding(world, { cwd: world.home });
  const script = "rm -r notes; touch made; echo 1 | tee .cache/x .bash_history";
  await session.turn("1", bash("echo 1 > .config/named"), opaque(world, script), bash("sh -c true"));
  const changed = [".config/named", "made", "notes/a"].map((name) => join(world.home, name));
  assert.deepEqual([(await session.rewind("1")).code.files_changed, world.read(changed[2])], [changed, "0"]);
  assert.deepEqual(
    session.notices().map((text) => text.split(",")[0]),
    [`The hidden and the large folders of "${world.home}" are not watched`],
  );
});

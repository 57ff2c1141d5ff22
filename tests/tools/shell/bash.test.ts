import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { isReadOnly } from "../../../lib/permissions/effects.ts";
import { bash, bashFor } from "../../../lib/tools/shell/bash.ts";
import { isRunning, tempWorkbench } from "../../support/workbench.ts";

const sandboxedBash = bashFor({ sandboxed: true, background: true });

const COMMANDS = [
  ["echo a; echo 'b' >&2; echo c", "ok", "a\nb\nc"],
  ["echo no; exit 3", "error", "no\n[Exit code 3]"],
  ["cat; [ -t 1 ] || true", "ok", "[No output]"],
  ["echo $# \"$0\"\nnope", "error", "0 bash\nbash: line 2: nope: command not found\n[Exit code 127]"],
  ["printf '\\033[31mred\\033[0m'", "ok", "red"],
  ["kill -9 $$", "error", "[Ended by SIGKILL]"],
  [`cat <<'E' | wc -c | tr -d ' '\n${"語'".repeat(250_000)}\nE`, "ok", "1000001"],
];
for (const [command, status, text] of COMMANDS) {
  test(`Bash: ${JSON.stringify(command.slice(0, 40))}`, async () => {
    await using bench = tempWorkbench({ "../home/.bashrc": "echo from bashrc" });
    const result = await bench.call(bash, { command });
    assert.deepEqual([result.status, result.text], [status, text]);
  });
}

test("only the folder carries between calls", async () => {
  await using bench = tempWorkbench({ "a b/c/f": "" });
  const textOf = async (command, more) => (await bench.call(bash, { command, ...more })).text;
  const folder = bench.path("a b");
  assert.equal(await textOf("export HOME=/x; cd 'a b' && exit"), `[The shell is now in ${folder}]`);
  assert.equal(await textOf("pwd; cd /", { cwd: "c" }), `${folder}/c`);
  assert.equal(await textOf("(cd c); echo $PWD $HOME"), `${folder} ${bench.home}`);
  await textOf("mv \"$PWD\" ../elsewhere");
  assert.match(await textOf("touch f"), /^Nothing ran: the folder .* does not exist/);
  assert.equal(await textOf("pwd"), bench.project);
});

test("a call is judged in the carried folder, and one that moves it runs alone", async () => {
  await using bench = tempWorkbench({ "a/f": "" });
  assert.equal(isReadOnly(await bash.effects({ command: "cd a" }, bench.toolEnv)), false);
  await bench.call(bash, { command: "cd a" });
  const effects = await bash.effects({ command: "cat f" }, bench.toolEnv);
  assert.equal(effects.find(({ kind }) => kind === "read").path, bench.path("a/f"));
  assert.equal(isReadOnly(effects), true);
});

test("a command that is too long, or holds a mask, is refused before it is judged", async () => {
  await using bench = tempWorkbench({}, { secrets: new Map([["KEY", "sk-0123456789"]]) });
  await assert.rejects(bash.effects({ command: "語".repeat(400_000) }, bench.toolEnv), /over 1 MiB/);
  await assert.rejects(bash.effects({ command: "echo '[masked:KEY]' > .env" }, bench.toolEnv), /stands for a secret/);
});

test("git commit with no message opens no editor", async () => {
  await using bench = tempWorkbench({}, { env: { EDITOR: "sleep 600 #", GIT_EDITOR: "sleep 600 #" } });
  const command = "git init -q && git -c user.name=a -c user.email=a@example.invalid commit --allow-empty";
  assert.match((await bench.call(bash, { command })).text, /empty commit message/);
});

test("background jobs do not hold up the call, and end with the tool environment", async () => {
  await using bench = tempWorkbench();
  const { text } = await bench.call(bash, {
    command: "sleep 600 & echo $!; set -m; sleep 600 >/dev/null 2>&1 & echo $!",
  });
  assert.deepEqual(text.split("\n").map(isRunning), [true, true]);
  await bench.toolEnv.close();
  assert.deepEqual(text.split("\n").map(isRunning), [false, false]);
});

const PIPELINE = "sh -c 'echo $$ >&2; exec sleep 600' | cat";

test("a timeout returns the output so far and leaves no descendant", async () => {
  await using bench = tempWorkbench();
  const { text } = await bench.call(bash, { command: PIPELINE, timeout: 700 });
  assert.match(text, /^\d+\n\[Stopped after 700 ms\./);
  assert.equal(isRunning(parseInt(text)), false);
});

test("a slow command reports progress, and an interrupt leaves no descendant", async () => {
  await using bench = tempWorkbench();
  const abort = new AbortController();
  const progress = ({ line }) => line && abort.abort(line);
  const { status, text } = await bench.call(bash, { command: PIPELINE }, { signal: abort.signal, progress });
  assert.deepEqual([status, text], ["aborted", `${abort.signal.reason}\n[Interrupted]`]);
  assert.equal(isRunning(abort.signal.reason), false);
});

test("long output is cut to the limit asked for, and saved", async () => {
  await using bench = tempWorkbench();
  const { text, details } = await bench.call(bash, { command: "seq 99999", max_output_chars: 200 });
  assert.match(text, /^1\n[\d\n]{80,100}\[\d+ characters left out.*\]\n[\d\n]{80,100}99999$/);
  assert.equal(readFileSync(details.output_file, "utf8").split("\n").length, 100_000);
});

test("a command starts through its call's confinement, and asking to leave that is a hazard", async () => {
  const confinement = { confine: (argv) => ["env", "WALL=up", ...argv] };
  await using bench = tempWorkbench();
  const input = { command: "echo ${WALL:-down}" };
  assert.equal((await bench.call(sandboxedBash, input, { confinement })).text, "up");
  assert.equal((await bench.call(sandboxedBash, input)).text, "down");
  assert.equal((await sandboxedBash.effects({ ...input, unconfined: true }, bench.toolEnv)).at(-1).hazard, "outside");
});

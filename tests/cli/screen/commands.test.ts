import assert from "node:assert/strict";
import { test } from "node:test";
import { scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { calls, says } from "../../../lib/testing/steps.ts";
import { bootWorld, choose } from "../../support/booting.ts";

test("/permissions adds a rule that holds at once, and accepts what was loosened on disk", async () => {
  const write = (file_path) => calls("Write", { file_path, content: "x" });
  await using world = await bootWorld([says("Ready"), write("a.txt"), write("b.txt"), says("Both written")]);
  const terminal = world.boot(["Hello"]);
  await terminal.waitFor("Ready");
  world.settings({ guardrails: { allow: ["Write(b.txt)"] } });
  await terminal.submit("/permissions");
  await choose(terminal, "Allow ");
  await terminal.waitFor("New allow rule");
  await terminal.submit("Write(a.txt)");
  await choose(terminal, "This project, for me");
  await terminal.waitFor(/Allow +Write\(a.txt\)/);
  await choose(terminal, "Held changes");
  await terminal.waitFor("on disk:  [\"Write(b.txt)\"]");
  terminal.press("1");
  await terminal.waitFor(/Allow +Write\(b.txt\), Write\(a.txt\)/);
  terminal.press("escape");
  await terminal.submit("Write both");
  await terminal.waitFor("Both written");

  assert.deepEqual(JSON.parse(world.read(".mercury/settings.local.json")), { guardrails: { allow: ["Write(a.txt)"] } });
  assert.deepEqual([world.read("a.txt"), world.read("b.txt")], ["x", "x"]);
});

test("/model outlives /clear, /sessions goes back, and /exit says how to resume", async () => {
  await using world = await bootWorld([says("First answer"), says("Second answer")]);
  const terminal = world.boot(["First prompt"]);
  await terminal.waitFor("First answer");
  await terminal.submit("/model claude-opus-5-5");
  await terminal.waitFor("This chat now uses claude-opus-5-5");
  await terminal.submit("/clear");
  await terminal.waitForGone("First answer");
  await terminal.submit("Second prompt");
  await terminal.waitFor("Second answer");
  assert.equal(world.model.requests[1].body.model, "claude-opus-5-5");
  assert.doesNotMatch(JSON.stringify(world.model.requests[1].messages), /First prompt/);

  await terminal.submit("/sessions");
  await choose(terminal, "First prompt");
  await terminal.waitFor("● First answer");
  await terminal.submit("/exit");
  assert.equal((await terminal.exited).code, 0);
  assert.match(terminal.text(), /Resume with: mercury -r [\w-]{36}$/);
});

test("/model reaches an endpoint that was saved after the chat began, once the user agrees", async () => {
  await using world = await bootWorld([says("Ready"), says("From the box")]);
  const terminal = world.boot(["Hello"]);
  await terminal.waitFor("Ready");
  world.settings({ compatProvider: { "box-attic": { baseUrl: `${world.model.url}/v1`, models: ["small"] } } });
  await terminal.submit("/model compat/box-attic/small");
  await terminal.waitFor("Put these in force?");
  terminal.press("1");
  await terminal.waitFor("This chat now uses compat/box-attic/small");
  await terminal.submit("And now?");
  await terminal.waitFor("From the box");
  assert.equal(world.model.requests[1].body.model, "small");
});

test("/clear stays in the session's worktree", async () => {
  const script = [says("Ready"), calls("Write", { file_path: "new.txt", content: "x" }), says("Written")];
  await using world = await bootWorld(script, { files: { "a.txt": "a" } });
  for (const words of [["init"], ["add", "."], ["commit", "-m", "Start"]]) world.git(...words);
  const terminal = world.boot(["--worktree", "side", "--mode", "implement", "Hello"]);
  await terminal.waitFor("Ready");
  await terminal.submit("/clear");
  await terminal.waitForGone("Ready");
  await terminal.submit("Write it");
  await terminal.waitFor("Written");
  assert.equal(world.read(".mercury/worktrees/side/new.txt"), "x");
});

test("/localsetup finds a running server, and moves the chat to its model", async () => {
  await using local = await scriptedModel([says("Hello from here"), says("A local answer")], { wire: "ollama" });
  await using world = await bootWorld([says("Ready")]);
  const terminal = world.boot(["Hello"], { env: { ...local.env, ...world.model.env } });
  await terminal.waitFor("Ready");
  await terminal.submit("/localsetup");
  for (
    const question of ["Look for model servers", "Which model?", "How large", "for one reply?", "for new sessions?"]
  ) {
    await terminal.waitFor(question);
    terminal.press("enter");
  }
  await terminal.waitFor(`This chat now uses ${local.id}`);
  await terminal.submit("Again");
  await terminal.waitFor("A local answer");
  assert.equal(world.saved().engine.model, local.id);
});

test("a row of the home screen shows its report, and saves no session", async () => {
  await using world = await bootWorld();
  const terminal = world.boot();
  await choose(terminal, "MCPs & Skills");
  await terminal.waitFor(/No MCP servers[^]*No skills/);
  terminal.press("escape");
  assert.doesNotMatch(await terminal.waitFor("New Session"), /Continue/);
  assert.deepEqual(JSON.parse((await world.mercury(["sessions", "list", "--json"])).stdout), []);
});

test("/config shows a mode that differs from the saved one, and saves a switch", async () => {
  await using world = await bootWorld([says("Ready")]);
  const terminal = world.boot(["--mode", "flow", "Hello"]);
  await terminal.waitFor("Ready");
  await terminal.submit("/config");
  await terminal.waitFor("flow (saved default: default)");
  await choose(terminal, "Advisor");
  await terminal.waitFor(/Advisor +on/);
  assert.deepEqual(world.saved(), { advisor: { enabled: true } });
});

test("/diff numbers its lines, a command is nothing to rewind to, and a list fits a low window", async () => {
  await using world = await bootWorld([says("Ready")], { files: { "a.txt": "one\n" } });
  for (const words of [["init"], ["add", "."], ["commit", "-m", "Start"]]) world.git(...words);
  world.write("a.txt", "two\n");
  world.write("empty.txt", "");
  const terminal = world.boot(["Hello"], { rows: 14, cols: 44 });
  await terminal.waitFor("Ready");
  await terminal.submit("/diff");
  await terminal.waitFor(/└ a.txt\n +1 - one\n +1 \+ two\n +empty.txt\n +new file mode 100644\n\n─/);
  terminal.press("escape", "escape");
  await terminal.waitFor(/which prompt.*\n.*1\. Hello.*\n╰/);
  terminal.press("escape");
  await terminal.submit("/logins");
  assert.match(await terminal.waitFor("❯ Anthropic"), /^╭─ /m);
});

test("the Health Check row shows the certificate", async () => {
  await using world = await bootWorld();
  const terminal = world.boot();
  await choose(terminal, "Health Check");
  await terminal.waitFor("more below");
  terminal.type("\x1b[F");
  await terminal.waitFor("Verdict");
});

test("a chat that opens in a worktree says so", async () => {
  await using world = await bootWorld([says("Ready")], { files: { "a.txt": "a" } });
  for (const words of [["init"], ["add", "."], ["commit", "-m", "Start"]]) world.git(...words);
  const terminal = world.boot(["--worktree", "side", "Hello"], { cols: 160 });
  await terminal.waitFor(/This session works in \S+worktrees.side.*Ready/s);
});

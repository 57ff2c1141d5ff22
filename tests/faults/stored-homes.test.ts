// Every config home that a release has written must open whole. Add to these checks; never rewrite a stored home.
import assert from "node:assert/strict";
import { chmodSync, cpSync, existsSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { openHost } from "../support/host.ts";
import { picturesIn } from "../support/pictures.ts";
import { runRows } from "../support/run.ts";
import { openTerminal } from "../support/terminal.ts";
import { windowsOf } from "../support/windows.ts";
import { ROOT, tempWorld } from "../support/world.ts";
import { filesUnder } from "./support/checks.ts";
import { DISGUISES, moveHome, STORED_ROOT } from "./support/move-home.ts";
import { SHOP } from "./support/work-in-shop.ts";

const FIXTURES = join(ROOT, "tests", "fixtures");

/** A copy of a stored home. `output` runs a verb that must succeed without a warning. */
function restored(name) {
  const world = tempWorld();
  cpSync(join(FIXTURES, name), world.root, { recursive: true });
  moveHome(world.root, STORED_ROOT, world.root);
  async function output(...words) {
    const { code, stdout, stderr } = await world.mercury(words);
    assert.deepEqual([words, code, stderr], [words, 0, ""]);
    return stdout;
  }
  return Object.assign(world, { output, json: async (...words) => JSON.parse(await output(...words, "--json")) });
}

const heard = (request) => request.messages.map(({ text }) => text).join("\n");

/** The stored server names no real program. */
const warningsIn = (rows) => rows.filter(({ type, code }) => type === "notice" && code !== "mcp_failed");

const HOMES = readdirSync(FIXTURES).filter((each) => each.startsWith("home-"));

for (const name of HOMES) {
  test(`${name}: its sessions are listed and counted, and resume past a summary`, async () => {
    await using world = restored(name);
    await using model = await scriptedModel([says("Both are fruit.")]);
    const titles = (await world.json("sessions", "list")).map(({ title }) => title);
    assert.deepEqual(titles.sort(), ["Compacted", "Fact", "Pin", "Rewound"]);
    assert.equal((await world.json("usage", "--history", "--project")).totals.costUSD.toFixed(4), "0.0039");

    const { code, rows } = await runRows(world, model, ["Compare them", "-r", "Compacted"]);
    assert.deepEqual([code, warningsIn(rows)], [0, []]);
    assert.match(heard(model.requests[0]), /Summary: the apples are red\.[^]*The pears are green\.[^]*Compare them/);
    assert.doesNotMatch(heard(model.requests[0]), /The apples are red/);
  });

  test(`${name}: a rewind holds, a crewmate resumes, and a checkpoint restores`, async () => {
    await using world = restored(name);
    await using model = await scriptedModel(() => says("Done."), { wire: "responses" });
    // The stored reasoning is signed over the old paths, so only another provider can go on from it.
    const env = { ANTHROPIC_API_KEY: "made-up-key-0123456789", ANTHROPIC_BASE_URL: model.url };
    const flags = ["-r", "Rewound", "--model", model.id];
    const host = await openHost(world, model, { flags, env, hello: { attended: true } });
    await host.prompt("Go on");
    await host.outcome();
    assert.match(heard(model.requests[0]), /There are nine plums\.[^]*The port is now 8080\./);
    assert.doesNotMatch(heard(model.requests[0]), /take back|was rewound/);

    const { outcome } = await host.ask("session/rewind", { user_message_id: "edit", mode: "code" });
    assert.deepEqual([outcome, world.read("port.txt")], ["applied", "80\n"]);

    await host.ask("agent/resume", { agent_id: "counter", note: "Count again" });
    assert.match(heard(await model.received(2)), /Count the plums[^]*There are nine plums\.[^]*Count again/);
    assert.deepEqual(warningsIn(host.rows()), []);
    await host.close();
  });

  test(`${name}: a new session has its memory, handoff note and extension`, async () => {
    await using world = restored(name);
    await using model = await scriptedModel([says("Explained.")]);
    const { rows } = await runRows(world, model, ["/kit:explain staging"]);
    const wanted = ["never edit anything under vendor/", "staging is on port 8443", "tell the team", "newcomer"];
    assert.deepEqual(wanted.filter((words) => !heard(model.requests[0]).includes(words)), []);
    assert.deepEqual([rows[0].skills, rows[0].mcp_servers.map((server) => server.name)], [["kit:example"], ["docs"]]);
    assert.deepEqual(warningsIn(rows), []);
  });

  test(`${name}: its settings, trust, key and Bank are in force`, async () => {
    await using world = restored(name);
    await using model = await scriptedModel([says("Hello.")], { wire: "chat" });
    const verdict = await world.mercury(["permissions", "check", "Bash(make deploy)", "--json"]);
    assert.equal(JSON.parse(verdict.stdout).decision, "deny");
    assert.match(await world.output("host", "recipes"), /\btuned\b/);

    world.write("AGENTS.md", "Only a trusted folder says this.");
    const { code } = await runRows(world, model, ["Hello"], { env: { DEEPSEEK_API_KEY: "" } });
    assert.deepEqual([code, model.requests[0].headers.authorization], [0, "Bearer made-up-key-0123456789"]);
    assert.match(model.requests[0].text, /Only a trusted folder/);
  });
}

/** As `restored`, with the verbs run in the git project. */
function restoredShop(name) {
  const world = restored(name);
  const shop = join(world.root, "shop");
  for (const [real, stored] of Object.entries(DISGUISES)) renameSync(join(shop, stored), join(shop, real));
  const output = (...words) => world.output("--project", shop, ...words);
  const files = () =>
    Object.fromEntries(
      filesUnder(shop).filter((file) => !file.startsWith(".")).map((file) => [file, world.read(join(shop, file))]),
    );
  return { ...world, shop, output, files, json: async (...words) => JSON.parse(await output(...words, "--json")) };
}

for (const name of HOMES.filter((each) => existsSync(join(FIXTURES, each, "shop")))) {
  test(`${name}: a command's changes are rewound, and a rewind is undone from what it set aside`, async () => {
    await using world = restoredShop(name);
    const left = world.files();
    assert.notDeepEqual(left, SHOP);

    await world.output("sessions", "rewind", "Tidied");
    assert.deepEqual(world.files(), SHOP);
    await world.output("sessions", "rewind", "Tidied", "--undo");
    assert.deepEqual(world.files(), left);

    await world.output("sessions", "rewind", "Undone", "--undo");
    assert.deepEqual(world.files(), { ...left, "report.txt": "An only copy\n" });
  });

  test(`${name}: a fork has its picture, added folder, waiting report and corrected memory`, async () => {
    await using world = restoredShop(name);
    const look = calls("Read", { file_path: "~/pictures/red.png" });
    await using model = await scriptedModel([look, says("Seen.")]);
    const titles = (await world.json("sessions", "list")).map(({ title }) => title);
    assert.deepEqual(titles.sort(), ["Chat", "Forked", "Memory", "Pictured", "Tidied", "Undone"]);
    assert.equal((await world.json("usage", "--history", "--project")).totals.steps, 11);

    const { outcome, rows } = await runRows(world, model, ["Where is the till?", "-r", "Forked"], { cwd: world.shop });
    assert.deepEqual([outcome.status, outcome.denials, warningsIn(rows)], ["completed", [], []]);
    const [request] = model.requests;
    assert.match(heard(request), /It is red\.[^]*It is square\.[^]*The build is green/);
    assert.match(heard(request), /the till is on port 9100/);
    assert.doesNotMatch(heard(request), /port 9000/);
    assert.deepEqual(picturesIn(request).map(({ at }) => at(0, 0)), [[255, 0, 0]]);
  });

  test(`${name}: the chat that was left last opens, with its history`, async () => {
    await using world = restoredShop(name);
    await using model = await scriptedModel([]);
    await using _daemon = windowsOf(world, model);
    await using terminal = openTerminal(world, ["-c"], { cwd: world.shop, env: model.env });
    await terminal.waitFor((screen) => screen.includes("Welcome.") && screen.includes("% context"));
    assert.doesNotMatch(terminal.screen(), /colorblind/);
    terminal.press("up", "up");
    await terminal.waitFor("/theme colorblind");
  });

  test(`${name}: its approval, saved box, memory's history and training book are read`, async () => {
    await using world = restoredShop(name);
    const recall = calls("ToolCall", { name: "Recall", input: { read: "seq:1" } });
    const script = [recall, says("Recalled.")];
    await using model = await scriptedModel(() => script.shift() ?? says("It was asked for."));
    const { rows } = await runRows(world, model, ["Recall it"], { cwd: world.shop });
    assert.match(model.lastToolResult(), /port 9000/);
    assert.match(rows.find(({ text }) => /"till"/.test(text)).text, /Cannot start "till-server"/);

    world.write("../bin/ssh", "#!/bin/sh\necho \"$@\" >&2; exit 255\n");
    chmodSync(world.path("../bin/ssh"), 0o755);
    const env = { ...model.env, PATH: world.path("../bin") };
    assert.match((await world.mercury(["host", "recipes", "attic"], { env })).stderr, /2222.*attic\.invalid/);

    const reasoned = await world.mercury(["tune", "reason", "--yes"], { cwd: world.shop, env });
    assert.equal(reasoned.code, 0, reasoned.stderr);
    assert.ok(model.requests.slice(2).some(({ text }) => text.includes("Tidied.")));
  });
}

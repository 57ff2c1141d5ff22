import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { test } from "node:test";
import { contributionsOf } from "../../../lib/features/extensions/contributions.ts";
import { openSettings } from "../../../lib/settings/settings.ts";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { promptsIn, runRows } from "../../support/run.ts";
import { openTerminal } from "../../support/terminal.ts";
import { tempWorld } from "../../support/world.ts";

const MANIFEST = "mercury-extension.json";
const manifest = (more) => ({ name: "kit", version: "1.0.0", description: "A kit.", ...more });

/** `ok` insists on exit 0, and `fails` on a failure; each gives what was printed. */
function verbsIn(world) {
  async function run(succeeds, words) {
    const options = typeof words.at(-1) === "object" ? words.pop() : {};
    const { code, stdout, stderr } = await world.mercury(["extensions", ...words], options);
    assert.equal(code === 0, succeeds, `${words.join(" ")}: ${stdout}${stderr}`);
    return succeeds ? stdout : stdout + stderr;
  }
  const ok = (...words) => run(true, words);
  return {
    ok,
    fails: (...words) => run(false, words),
    states: async () =>
      JSON.parse(await ok("list", "--json")).map(({ id, version, state }) => `${id} ${version} ${state}`),
    stored: (path) => `${world.configHome}/extensions/${path}`,
  };
}

test("an extension goes from scaffold through install, update and uninstall", async () => {
  await using world = tempWorld();
  await using model = await scriptedModel([says("Explained.")]);
  const { ok, fails, states, stored } = verbsIn(world);
  await ok("scaffold", "kit");
  assert.match(await ok("inspect", "kit"), /\/kit:example\n {2}\/kit:explain/);
  await ok("add", "kit", "--label", "mine");
  assert.match(await fails("install", "kit"), /pass --yes/);
  assert.deepEqual(await states(), []);
  await ok("install", "kit", "--yes");

  const { ofType } = await runRows(world, model, ["/kit:explain locks"]);
  assert.deepEqual(promptsIn(model.requests[0]), ["Explain this to a newcomer to the project: locks"]);
  const { skills, extensions } = ofType("session")[0];
  assert.deepEqual(
    [skills, extensions],
    [["kit:example"], [{ name: "kit", id: "kit@mine", path: stored("installed/kit@mine/0.1.0") }]],
  );
  assert.match((await runRows(world, model, ["/extensions"])).outcome.answer, /^kit@mine {2}0\.1\.0 {2}on/);

  assert.match(await ok("update", "--all"), /up to date/);
  world.write(
    `kit/${MANIFEST}`,
    manifest({ version: "0.2.0", contributes: { hooks: { "turn.end": [{ run: "true" }] } } }),
  );
  assert.match(await fails("update", "kit"), /hook on turn\.end: \{"run":"true"\}/);
  assert.deepEqual(await states(), ["kit@mine 0.1.0 on"]);
  await ok("update", "kit", "--yes");
  assert.deepEqual(await states(), ["kit@mine 0.2.0 on"]);
  await ok("update", "kit", "--previous");
  assert.deepEqual(await states(), ["kit@mine 0.1.0 on"]);
  await ok("disable", "kit");
  assert.deepEqual(await states(), ["kit@mine 0.1.0 off"]);

  await ok("uninstall", "kit", "--yes");
  await ok("remove", "mine");
  assert.deepEqual([await states(), await ok("sources", "--json")], [[], "[]\n"]);
  assert.deepEqual([readdirSync(stored("installed")), readdirSync(stored("data"))], [[], []]);
  assert.equal(world.read(stored("approved.json")).trim(), "{}");
  assert.ok(existsSync(world.path(`kit/${MANIFEST}`)));
});

test("a git source is fetched at its ref, refreshed, and can list another repository", async () => {
  await using world = tempWorld({ [MANIFEST]: manifest() });
  const { ok, fails, states } = verbsIn(world);
  const commit = (version) => {
    world.write(MANIFEST, manifest({ version }));
    for (const words of [["add", "."], ["commit", "-m", version], ["tag", `v${version}`]]) world.git(...words);
  };
  world.git("init");
  commit("1.0.0");
  const url = `file://${world.project}`;
  await ok("add", url, "--label", "head");
  commit("2.0.0");
  await ok("add", `${url}#v1.0.0`, "--label", "pinned");
  await ok("refresh");
  assert.match(await ok("list", "--source", "head"), /2\.0\.0/);
  assert.match(await fails("install", "kit", "--yes"), /choose from kit@head, kit@pinned/);
  await ok("install", "kit@pinned", "--yes");

  const entries = [
    manifest({ version: "3.0.0", git: url, ref: "v2.0.0" }),
    manifest({ name: "out", path: "../project" }),
    {},
  ];
  world.write("../shop/mercury-extensions.json", { name: "shop", extensions: entries });
  await ok("add", "../shop");
  assert.match(
    await fails("install", "kit@shop", "--yes"),
    /extensions\[2\] is ignored[^]*lists kit 3\.0\.0, but its manifest says kit 2\.0\.0/,
  );
  assert.match(await fails("install", "out", "--yes"), /leads outside/);

  await ok("fence", url);
  assert.deepEqual(await states(), ["kit@pinned 1.0.0 off"]);
  assert.match(await fails("install", "kit@head", "--yes"), /is fenced/);
  assert.match(await fails("add", `${url}/`, "--label", "again"), /is fenced/);
  await ok("unfence", url);
  assert.deepEqual(await states(), ["kit@pinned 1.0.0 on"]);
  await ok("remove", "pinned", "--and-extensions");
  assert.deepEqual(await states(), []);
});

test("an archive is a source, on disk or at an address", async () => {
  await using world = tempWorld();
  const { ok, fails, states } = verbsIn(world);
  await ok("scaffold", "kit", "--source", "--dir", "made");
  execFileSync("tar", ["czf", "kit.tgz", "-C", "made", "kit"], { cwd: world.project });
  const serve = () => new Response(readFileSync(world.path("kit.tgz")));
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, serve);
  const url = `http://127.0.0.1:${server.addr.port}/kit.tgz`;
  await ok("add", "kit.tgz");
  await ok("add", url, "--label", "web");
  assert.match(await fails("add", `${url}#sha256=${"0".repeat(64)}`, "--label", "checked"), /its SHA-256 is/);
  assert.match(await fails("add", url, "--label", "project"), /Cannot use the label/);
  for (const id of ["kit@kit", "kit@web"]) await ok("install", id, "--yes");
  assert.deepEqual(await states(), ["kit@kit 0.1.0 on", "kit@web 0.1.0 off"]);
});

test("a project's extension is off until trusted, and again after any change", async () => {
  const root = ".mercury/extensions/kit";
  const hooks = { "turn.end": [{ run: "bash \"${MERCURY_EXTENSION_ROOT}/hook.sh\"" }] };
  await using world = tempWorld({
    [`${root}/${MANIFEST}`]: manifest({ contributes: { hooks } }),
    [`${root}/hook.sh`]: "echo 1 >> ran",
  });
  const { ok, states } = verbsIn(world);
  const tamper = () => {
    const { atime, mtime } = statSync(world.path(`${root}/hook.sh`));
    world.write(`${root}/hook.sh`, "echo 2 >> ran");
    utimesSync(world.path(`${root}/hook.sh`), atime, mtime);
    return says("Done.");
  };
  await using model = await scriptedModel([says("Done."), says("Done."), tamper, says("Done.")]);
  assert.deepEqual(await states(), []);
  world.trust();
  await runRows(world, model, ["Not yet approved"]);
  await ok("trust", "kit", "--yes");
  await runRows(world, model, ["Approved"]);
  assert.match((await runRows(world, model, ["Changed in the turn"])).stderr, /has changed since you approved it/);
  assert.match((await runRows(world, model, ["Changed before"])).stderr, /run mercury extensions trust kit@project/);
  assert.equal(world.read("ran"), "1\n");
});

test("options reach commands as text, and a sensitive one stays out of settings and transcripts", async () => {
  const options = { who: {}, count: { type: "number", default: 3 }, token: { required: true, sensitive: true } };
  const contributes = {
    hooks: { "session.start": [{ run: "echo \"${option.who} ${option.count} ${option.token}\" > seen" }] },
    servers: { api: { command: "${MERCURY_EXTENSION_ROOT}/serve", env: { TOKEN: "${option.token}" } } },
    channels: [],
  };
  await using world = tempWorld({
    [`kit/${MANIFEST}`]: manifest({ contributes, needs: { options, binaries: ["bash"] } }),
  });
  await using model = await scriptedModel([calls("Read", { file_path: "seen" }), says("Done.")]);
  const { ok, fails, states, stored } = verbsIn(world);
  await ok("add", "kit");
  assert.match(await fails("install", "kit", "--yes", "--option", "count=many"), /give a number/);
  assert.match(
    await ok("install", "kit", "--yes", "--option", "who=$(touch pwned)"),
    /partial[^]*--option token[^]*channels does nothing/,
  );
  await ok("enable", "kit", "--option", "token", { stdin: "tok-1234567890\n" });
  assert.deepEqual(await states(), ["kit@kit 1.0.0 on"]);
  assert.doesNotMatch(world.read(`${world.configHome}/settings.json`), /tok-/);

  await runRows(world, model, ["Go"]);
  assert.equal(world.read("seen"), "$(touch pwned) 3 tok-1234567890\n");
  assert.match(model.lastToolResult(), /3 \[masked:/);
  const [{ servers }] = await contributionsOf(world.place(), openSettings(world.place(), { warn: assert.fail }));
  assert.deepEqual(servers, {
    api: { command: stored("installed/kit@kit/1.0.0/serve"), env: { TOKEN: "tok-1234567890" } },
  });
  await ok("uninstall", "kit", "--yes");
  assert.equal(world.read(`${world.configHome}/.credentials.json`).trim(), "{}");
});

test("--project turns an extension on here alone, and a broken one is dropped alone", async () => {
  await using world = tempWorld({ [`kit/${MANIFEST}`]: manifest(), [`.mercury/extensions/bad/${MANIFEST}`]: "{" });
  const { ok, fails, states } = verbsIn(world);
  await ok("add", "kit");
  assert.match(await fails("install", "kit", "--yes", "--project"), /not trusted/);
  world.trust();
  await ok("install", "kit", "--yes", "--project");
  assert.deepEqual(await states(), ["bad@project null broken", "kit@kit 1.0.0 on"]);
  assert.match(await ok("list", { cwd: world.home }), /kit@kit {2}1\.0\.0 {2}off/);
  assert.match(await fails("disable", "kit"), /settings\.json" overrides this/);
});

test("inspect names each fault", async () => {
  await using world = tempWorld({ "skills/a/SKILL.md": "---\nname: a" });
  const { fails } = verbsIn(world);
  async function errors(more) {
    world.write(MANIFEST, manifest(more));
    return JSON.parse(await fails("inspect", ".", "--json")).errors.join("\n");
  }
  assert.match(await errors({ name: "Bad Name" }), /name: expected 1 to 40/);
  assert.match(await errors({ version: "../x" }), /version: expected a version/);
  assert.match(await errors({ contributes: { modes: [] } }), /contributes\.modes: expected an object with only skills/);
  assert.match(await errors({ contributes: { skills: [".."] } }), /leads outside/);
  const several = { colour: "red", contributes: { skills: ["skills"], hooks: { "turn.end": [{}] } } };
  assert.match(await errors(several), /"colour" is not a key.*\n.*exactly one of.*\n.*front matter never ends/);
  symlinkSync(world.home, world.path("link"));
  assert.match(await errors({}), /"link".*links that stay inside/);
});

test("at a terminal, install asks for approval and hides a sensitive option", async () => {
  const needs = { options: { token: { required: true, sensitive: true } } };
  await using world = tempWorld({ [`kit/${MANIFEST}`]: manifest({ needs }) });
  await verbsIn(world).ok("add", "kit");
  await using terminal = openTerminal(world, ["extensions", "install", "kit"]);
  await terminal.waitFor("Approve kit@kit? [y/N]");
  terminal.press("y", "enter");
  await terminal.waitFor("token:");
  terminal.press(..."tok-1234567890", "enter");
  assert.doesNotMatch(await terminal.waitFor("1.0.0  on"), /tok-/);
  assert.match(world.read(`${world.configHome}/.credentials.json`), /tok-1234567890/);
});

test("an extension's agents join the roster under its name", async () => {
  await using world = tempWorld({
    [`kit/${MANIFEST}`]: manifest({ contributes: { agents: ["agents"] } }),
    "kit/agents/critic.md": "---\nname: critic\ndescription: Finds faults.\n---\nFind faults.",
  });
  const { ok } = verbsIn(world);
  await ok("add", "kit");
  await ok("install", "kit", "--yes");
  assert.match((await world.mercury(["roster"])).stdout, /kit:critic/);
});

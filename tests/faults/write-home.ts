// Writes `tests/fixtures/home-<version>`: a config home as the last build leaves it. Run it once for each release:
//   deno run -A tests/faults/write-home.ts <version>
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { addToBank } from "../../lib/programs/bank/add-to-bank.ts";
import { calls, replies, says, scriptedModel, thinks } from "../../lib/testing/scripted-model.ts";
import { openHost } from "../support/host.ts";
import { runRows } from "../support/run.ts";
import { ROOT, tempWorld } from "../support/world.ts";
import { filesUnder } from "./support/checks.ts";
import { DISGUISES, moveHome, PROJECTS, STORED_ROOT } from "./support/move-home.ts";
import { workInShop } from "./support/work-in-shop.ts";

const [version] = Deno.args;
assert.match(version ?? "", /^\d+\.\d+\.\d+/, "Name the release, as in 1.2.0");
const fixture = join(ROOT, "tests", "fixtures", `home-${version}`);
assert.ok(!existsSync(fixture), `${fixture} is written once, and never again`);

await using world = tempWorld({ "port.txt": "80\n" });
await using model = await scriptedModel([
  says("Noted."),
  says("Noted."),

  says("The apples are red."),
  says("Summary: the apples are red."),
  says("The pears are green."),

  replies(thinks("A look first"), calls("Read", { file_path: "port.txt" })),
  calls("Crewmate", { description: "Count", prompt: "Count the plums", name: "counter" }),
  says("There are nine plums."),
  says("The port is 80."),
  says("This answer was rewound."),
  calls("Edit", { file_path: "port.txt", old_string: "80", new_string: "8080" }),
  says("The port is now 8080."),
  says("Next: tell the team about the port."),
]);

async function mercury(words, options) {
  const { code, stderr } = await world.mercury(words, options);
  assert.equal(code, 0, stderr);
}

async function run(...words) {
  assert.equal((await runRows(world, model, words)).code, 0);
}

world.write(join(world.configHome, "settings.json"), `// A comment of the user's\n{}\n`);
await mercury(["trust", world.project]);
await mercury(["extensions", "scaffold", "kit"]);
await mercury(["extensions", "add", "kit", "--label", "mine"]);
await mercury(["extensions", "install", "kit", "--yes"]);
await addToBank(world.place(), {
  key: "tuned",
  fill: (folder) => Promise.resolve(world.write(join(folder, "tuned.gguf"), "made-up weights")),
});

await run("remember: staging is on port 8443", "--title", "Fact");
await run("pin this: never edit anything under vendor/", "--title", "Pin");

await run("What colour are the apples?", "--title", "Compacted");
await run("/compact", "-r", "Compacted");
await run("And the pears?", "-r", "Compacted");

const host = await openHost(world, model, {
  flags: ["--title", "Rewound", "--mode", "implement"],
  hello: { attended: true },
});
await host.prompt("Which port?", { id: "ask" });
await host.outcome(1);
await host.prompt("A prompt to take back", { id: "regret" });
await host.outcome(2);
await host.ask("session/rewind", { user_message_id: "regret", mode: "conversation" });
await host.prompt("Use port 8080", { id: "edit" });
await host.outcome(3);
const rules = [{ toolName: "Bash", ruleContent: "make deploy" }];
await host.ask("session/update_permissions", {
  updates: [{ type: "addRules", behavior: "deny", destination: "userSettings", rules }],
});
await host.ask("session/leave");
await host.close();

await mercury(["mcp", "add", "docs", "--scope", "user", "--", "docs-server"]);
const signIn = await world.mercury(["auth", "login", "deepseek"], {
  stdin: "made-up-key-0123456789\n",
  env: { MERCURY_DEEPSEEK_API_BASE: model.url },
});
assert.equal(signIn.code, 0, signIn.stderr);

await workInShop(world);

// These belong to one machine, or to processes that have ended.
for (const name of ["bin", "shell-path", "daemon", "processes"]) {
  rmSync(join(world.configHome, name), { recursive: true, force: true });
}
for (const names of Object.entries(DISGUISES)) renameSync(...names.map((name) => join(world.root, "shop", name)));
for (const folder of ["home", ...PROJECTS]) {
  cpSync(join(world.root, folder), join(fixture, folder), { recursive: true });
}
moveHome(fixture, world.root, STORED_ROOT);

const local = [ROOT, basename(world.root), `${homedir()}/`];
const isLocal = (file) => local.some((path) => readFileSync(join(fixture, file), "latin1").includes(path));
assert.deepEqual(filesUnder(fixture).filter(isLocal), [], "These files name a path of this machine");

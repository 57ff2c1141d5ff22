// Random commands, rewinds, undos and kills. No byte that existed is lost, and a rewind gives the earlier tree.
import * as fc from "fast-check";
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { openHost } from "../support/host.ts";
import { bash, opaque, rewindRun, savedRun } from "../support/rewinding.ts";
import { eventually } from "../support/workbench.ts";
import { ROOT, tempWorld } from "../support/world.ts";
import { drawn, isLong, seed } from "./support/plan.ts";
import { drawCommand, survey, upheavalWorld } from "./support/upheaval.ts";

const [GAMES, MOVES] = isLong ? [40, 14] : [3, 8];
const KILL_AT_STEP = `--require ${join(ROOT, "tests", "support", "kill-at-step.cjs")}`;

async function play(gameSeed, kinds, story) {
  const numbers = await fc.sample(fc.nat(), { seed: gameSeed, numRuns: 5000, unbiased: true });
  const pick = (list) => list[numbers.pop() % list.length];
  await using world = upheavalWorld(kinds);
  const steps = [];
  await using model = await scriptedModel(() => steps.shift()?.() ?? says("Done."));
  const open = (more) => openHost(world, model, { flags: ["--sovereign", ...more], hello: { file_checkpoints: true } });
  let host = await open([]);

  const everywhere = [world.project, ...world.outsides];
  const bytesIn = (folders) =>
    folders.flatMap((folder) => Object.values(survey(folder)).flatMap(({ bytes }) => bytes ?? []));
  const moment = () => ({ tree: survey(world.project), bytes: bytesIn(everywhere) });
  function assertIsBackAt({ tree, bytes }) {
    assert.deepEqual(survey(world.project), tree);
    const kept = new Set(bytesIn([...everywhere, join(world.configHome, "set-aside")]));
    assert.deepEqual(bytes.filter((each) => !kept.has(each)), []);
  }
  async function ask(method, params) {
    const result = await host.ask(method, params);
    story.push(`${method} ${JSON.stringify(params)}: ${result.outcome}`);
    assert.notEqual(result.outcome, "refused", JSON.stringify(result));
    return result.outcome;
  }
  const rewind = (turn) => ask("session/rewind", { user_message_id: String(turn), mode: "code" });

  const [before, mentioned] = [[], []];
  /** The shell's analysis reads a script, and cannot read an encoded one. */
  const command = (suffix) => () => {
    const isHidden = suffix || pick([true, false]);
    // When an unseen command takes away what a rewind must fetch from outside, the rewind rightly refuses.
    const isUnmentioned = (path) => !mentioned.some((other) => other.startsWith(path) || path.startsWith(other));
    const mayTake = (path) => !isHidden || isUnmentioned(path);
    const text = drawCommand(world, pick, `n${story.length}`, { mayTake, isHidden, isKilled: !!suffix });
    mentioned.push(...text.split(" ").filter((word) => world.outsides.some((folder) => word.startsWith(folder))));
    story.push(`${isHidden ? "hidden" : "plain"}: ${text}${suffix ?? ""}`);
    world.write("../script.sh", text + (suffix ?? ""));
    if (!isHidden) return bash(text);
    return pick([true, false]) ? bash("sh ../script.sh") : opaque(world, `set +e; ${text}${suffix ?? ""}`);
  };
  async function turn({ isKilled = false, job } = {}) {
    const id = String(before.push(moment()) - 1);
    story.push(`turn ${id}`);
    steps.push(...Array.from({ length: pick([1, 2, 4]) }, () => command()));
    if (isKilled) steps.push(command("; touch ../reached; sleep 60"));
    if (job) steps.push(() => job);
    const ended = host.rows("outcome").length;
    await host.ask("queue/add", { type: "prompt", id, content: "Go" });
    if (!isKilled) return await host.outcome(ended + 1);
    await eventually(() => existsSync(world.path("../reached")));
    rmSync(world.path("../reached"));
    host.child.kill("SIGKILL");
    await host.exited;
    host = await open(["-c"]);
  }

  async function rewindAndMaybeUndo() {
    const [target, now] = [pick([...before.keys()]), moment()];
    const outcome = await rewind(target);
    assertIsBackAt(before[target]);
    assert.equal(await rewind(target), "noop");
    if (outcome === "noop" || pick([true, false])) return;
    await ask("session/file_restore", { action: "undo" });
    assertIsBackAt(now);
  }

  async function rewindUnderJob() {
    const loop = "while :; do echo tick >> ticks; sleep 0.01; done";
    await turn({
      job: pick([calls("Bash", { command: loop, run_in_background: true }), bash(`(${loop}) >/dev/null 2>&1 &`)]),
    });
    await eventually(() => existsSync(world.path("ticks")));
    await rewind(before.length - 1);
    assertIsBackAt(before.at(-1));
  }

  async function killedRewind() {
    await host.close();
    const step = pick([2, 3, 4, 5, 6, 7, 9, 12]);
    const env = { NODE_OPTIONS: KILL_AT_STEP, KILL_AT_STEP: String(step) };
    const { signal } = await world.mercury(["sessions", "rewind"], { build: "node", env });
    story.push(`sessions rewind, to be killed at step ${step}: ${signal}`);
    host = await open(["-c"]);
    await rewind(before.length - 1);
    assertIsBackAt(before.at(-1));
  }

  await turn();
  for (let move = 0; move < MOVES; move++) {
    await pick([
      turn,
      turn,
      turn,
      () => turn({ isKilled: true }),
      rewindAndMaybeUndo,
      rewindAndMaybeUndo,
      rewindUnderJob,
      killedRewind,
    ])();
  }
  await rewind(0);
  assertIsBackAt(before[0]);
  await host.close();
}

for (const [game, gameSeed] of (await drawn(fc.nat(), GAMES)).entries()) {
  test(`rewinds lose nothing and restore the tree: seed ${seed}, game ${game}.`, async () => {
    const story = [];
    await play(gameSeed, { withLarge: game % 4 === 0, withUncopied: game % 8 === 3 }, story).catch((error) => {
      throw new Error(`${story.join("\n").replaceAll(/\S*mercury-test-\w+\//g, "")}\n${error.message}`, {
        cause: error,
      });
    });
  });
}

test(
  "a project past 50,000 files is rewound, by a second try when the first is killed",
  { skip: !isLong },
  async () => {
    await using world = tempWorld();
    const sh = (line) => execSync(line, { cwd: world.project, encoding: "utf8" });
    sh("for part in $(seq 17); do mkdir $part; (cd $part; seq 3000 | xargs touch); done");
    await savedRun(world, [opaque(world, "for file in 17/*; do echo more >> $file; done")]);
    const changed = () => Number(sh("find . -type f ! -empty | wc -l"));
    const env = { NODE_OPTIONS: KILL_AT_STEP, KILL_AT_STEP: "40" };
    assert.equal((await world.mercury(["sessions", "rewind"], { build: "node", env })).signal, "SIGKILL");
    assert.ok(changed() > 0 && changed() < 3000);
    await rewindRun(world);
    assert.deepEqual([changed(), sh("find . -type f | wc -l")], [0, "51000\n"]);
  },
);

test("more ignored files than can be copied or held open come back from a deletion", { skip: !isLong }, async () => {
  await using world = tempWorld({ ".gitignore": "build\n" });
  const sh = (line) => execSync(line, { cwd: world.project, encoding: "utf8" });
  sh("mkdir build; head -c 320M /dev/urandom | split -b 64K -a 3 - build/; sleep 0.03");
  const before = sh("md5sum build/*");
  await savedRun(world, [opaque(world, "true")]);
  assert.equal(sh("find build -type f -links +1"), "");
  await savedRun(world, [opaque(world, "rm -r build")]);
  assert.deepEqual([(await rewindRun(world)).stderr, sh("md5sum build/*")], ["", before]);
});

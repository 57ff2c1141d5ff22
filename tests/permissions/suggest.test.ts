// What "don't ask again" saves, and what a command rule answers. No line here is run.
import * as fc from "fast-check";
import assert from "node:assert/strict";
import { test } from "node:test";
import { shellEffects } from "../../lib/permissions/shell/effects.ts";
import { jsonLines, tempWorld } from "../support/world.ts";
import { guardIn } from "./guards.ts";
import { gist } from "./policies.ts";
import { casesOf } from "./shell/judge.ts";

/** A guard that holds the rules offered on the card for a line. */
async function afterApproving(world, line, mode) {
  const { guard } = guardIn(world, { mode });
  const offers = guard.suggestions("Bash", shellEffects(line, world.place()));
  await guard.apply(offers.map((offer) => ({ ...offer, destination: "session" })));
  return guard;
}

const judged = (guard, world, line) => gist(guard.judge("Bash", shellEffects(line, world.place())));

test("a rule for a harmless command keeps the asks of its dangerous twin", async () => {
  await using world = tempWorld({ "package.json": { scripts: { build: "tsc" } } });
  for (
    const [line, rule, twin, ask] of [
      ["npm publish --dry-run", "Bash(npm publish --dry-run)", "npm publish", "ask publish"],
      ["git checkout main", "Bash(git checkout *)", "git checkout -- .", "ask git"],
      ["git prune -n", "Bash(git prune -n)", "git prune", "ask git"],
      ["rsync -a src/ out/", "Bash(rsync *)", "rsync -a --delete src/ ~/notes/", "ask outside"],
      ["git push origin main", "Bash(git push origin main)", "git push origin main -f", "ask git"],
      ["mkdir ~/notes/new", "Bash(mkdir ~/notes/new)", "rm -r ~/notes/old", "ask outside"],
      ["make > ~/notes/log", "Bash(make > ~/notes/log)", "rm ~/notes/log", "ask outside"],
    ]
  ) {
    const guard = await afterApproving(world, line, "default");
    assert.deepEqual([guard.rules.at(-1)?.text, judged(guard, world, line)], [rule, "allow"], line);
    assert.equal(judged(guard, world, twin), ask, twin);
    guard.setMode("flow");
    assert.equal(judged(guard, world, twin), ask, twin);
  }
});

test("a rule answers one of Flow's asks only when its fixed words name the action", async () => {
  await using world = tempWorld();
  const table = {
    "git push -f": ["Bash(git *)", "Bash(git push *)"],
    "git -C sub push origin": ["Bash(git -C * *)", "Bash(git -C * push *)"],
    "git reset --hard HEAD~": ["Bash(git reset *)", "Bash(git reset --hard:*)"],
    "npm run deploy:prod": ["Bash(npm r*)", "Bash(npm run deploy:*)"],
    "rm -rf ~/cache/a": ["Bash(rm *)", "Bash(rm -rf ~/cache/*)"],
    "rm -rf ~/cache/a ~/notes": ["Bash(rm -rf ~/cache/*)", "Bash(rm -rf ~/cache/a ~/notes)"],
    "cd ~ && rm -rf build": ["Bash(rm -rf build)", "Edit(~/build/**)"],
  };
  for (const [command, rules] of Object.entries(table)) {
    const stdin = JSON.stringify({ tool: "Bash", input: { command } });
    const checks = rules.map((rule) =>
      world.mercury(["permissions", "check", "--mode", "flow", "--allowed-tools", rule, "--json", "-"], { stdin })
    );
    const decisions = (await Promise.all(checks)).map(({ stdout }) => jsonLines(stdout)[0].decision);
    assert.deepEqual(decisions, ["ask", "allow"], command);
  }
});

test("no offered rule lifts one of the five asks for any other command", async () => {
  await using world = tempWorld();
  // A verdict looks at the disk, and other tests change the real /tmp between one look and the next.
  const linesOf = (grade) => casesOf(grade).map((line) => line.replace(/(?<![\w/])\/tmp\b/g, world.env.TMPDIR));
  const asking = ["outside", "publish", "git", "privilege"].flatMap(linesOf);
  const lines = [...linesOf("runs"), ...asking];
  const endings = ["", " -f", " --hard", " --amend", " -- .", " --no-dry-run", " --delete a ~/a", " publish", " > ~/a"];
  const { guard: plain } = guardIn(world, { mode: "flow" });
  const commandsIn = (line) =>
    shellEffects(line, world.place()).filter(({ kind }) => kind === "command").map(({ part }) => part);

  const property = fc.asyncProperty(
    fc.constantFrom(...lines),
    fc.constantFrom("default", "flow"),
    async (line, mode) => {
      const guard = await afterApproving(world, line, mode);
      fc.pre(guard.rules.length > 0);
      guard.setMode("flow");
      const approved = commandsIn(line);
      const stems = [...approved, ...guard.rules.flatMap(({ text }) => /^Bash\((.*) \*\)$/.exec(text)?.[1] ?? [])];
      const others = stems.flatMap((stem) => [
        ...endings.map((ending) => stem + ending),
        ...asking.filter((other) => other.startsWith(`${stem.split(" ")[0]} `)),
      ]);
      for (const other of new Set(others)) {
        const before = judged(plain, world, other);
        const isApproved = commandsIn(other).some((part) => approved.includes(part));
        if (before !== "allow" && !isApproved) assert.notEqual(judged(guard, world, other), "allow", other);
      }
    },
  );
  await fc.assert(property, { numRuns: 150, seed: 1 });
});

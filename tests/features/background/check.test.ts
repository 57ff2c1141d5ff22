import assert from "node:assert/strict";
import { test } from "node:test";
import { jsonLines, tempWorld } from "../../support/world.ts";

const start = (command, args, more) => ["Service", { op: "start", name: "a", command, args, ...more }];

/** A call, then its verdicts in default mode and in Flow. */
const CASES = [
  [["Monitor", { command: "tail -f app.log" }], "allow", "allow"],
  [["Monitor", { command: "git push" }], "git", "git"],
  [["Eval", { language: "py", code: "1" }], "ask", "allow"],
  [["Service", { op: "list" }], "allow", "allow"],
  [start("ls", []), "ask", "allow"],
  [start("echo", ["a; git push"]), "ask", "allow"],
  [start("sh", ["-c", "npm publish"]), "publish", "publish"],
  [start("rm", ["data"], { cwd: "/opt" }), "outside", "outside"],
  [start("sh", ["-c", "$RUN ls"], { env: { RUN: "sudo" } }), "privilege", "privilege"],
  [start("rm", ["-rf", "/"]), "deny", "deny"],
];

test("permissions check judges watches, services and cells by their effects", async () => {
  await using world = tempWorld();
  const stdin = CASES.map(([[tool, input]]) => JSON.stringify({ tool, input })).join("\n");
  for (const [column, mode] of [[1, "default"], [2, "flow"]]) {
    const { stdout } = await world.mercury(["permissions", "check", "-", "--mode", mode], { stdin });
    assert.deepEqual(jsonLines(stdout).map(({ ask, decision }) => ask ?? decision), CASES.map((each) => each[column]));
  }
});

test("a bare tool name is answered with how to write its call", async () => {
  await using world = tempWorld();
  const { code, stderr } = await world.mercury(["permissions", "check", "Bash"]);
  assert.deepEqual([code, stderr], [2, "Cannot check \"Bash\" alone: write 'Bash(<command>)'\n"]);
});

test("the keeper's command is listed nowhere, and refuses to be run by hand", async () => {
  await using world = tempWorld();
  assert.doesNotMatch((await world.mercury(["--help"])).stdout, /keep-service/);
  const { code, stderr } = await world.mercury(["keep-service"]);
  assert.deepEqual([code, stderr], [2, "Cannot keep a service by hand: the Service tool starts this command\n"]);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { diagnosticsIn, isFault, isMissingAutoload, markerTest } from "../../../lib/programs/godot/judge.ts";
import { workerCount } from "../../../lib/programs/godot/queue.ts";
import { spread } from "../../../lib/programs/godot/tours.ts";

test("faults are told from chatter", () => {
  const faults = [
    "SCRIPT ERROR: Invalid call.",
    "SHADER ERROR: Expected a ';'.",
    "res://a.gd:3 - Parse Error: Unexpected token.",
    "WARNING: ObjectDB instances leaked at exit (run with --verbose for details).",
    "ERROR: Cannot open file",
    "USER ERROR: pushed",
    "FAIL: 2 is not 3",
  ];
  const chatter = ["0 FAIL: none", "WARNING: deprecated", "handles an ERROR: well", "FAILURES 0", ""];
  assert.deepEqual([...faults, ...chatter].filter(isFault), faults);
});

test("a marker is a whole line or a pattern", () => {
  const lines = ["OK", "NOT OK", "12 passed", "13 Passed"];
  assert.deepEqual(lines.filter(markerTest("OK")), ["OK"]);
  assert.deepEqual(lines.filter(markerTest("/^\\d+ passed$/gi")), ["12 passed", "13 Passed"]);
});

const LOGS = {
  "Godot 4": `SCRIPT ERROR: Parse Error: Expected a name.
          at: GDScript::reload (res://my dir/a (1).gd:7)
ERROR: Failed to load script "res://my dir/a (1).gd" with error "Parse error".
   at: load (modules/gdscript/gdscript.cpp:2705)
SHADER ERROR: Unknown identifier.
          at: (null) (:3)`,
  "Godot 3": `SCRIPT ERROR: GDScript::reload: Parse Error: Expected a name.
   At: res://my dir/a (1).gd:7.
ERROR: reload: Method failed. Returning: ERR_PARSE_ERROR
   At: modules/gdscript/gdscript.cpp:599.
SHADER ERROR: (null): Unknown identifier.
   At: :3.`,
};

for (const [engine, log] of Object.entries(LOGS)) {
  test(`${engine}'s complaints give a file and a line`, () => {
    assert.deepEqual(diagnosticsIn(log.split("\n"), "subject"), [
      { file: "my dir/a (1).gd", line: 7, message: "Expected a name.", class: "parse" },
      { file: "subject", line: 3, message: "Unknown identifier.", class: "shader" },
    ]);
  });
}

test("only an autoload's own name is excused", () => {
  const excused = [
    "Identifier not found: Score",
    "Identifier \"Score\" not declared in the current scope.",
    "The identifier \"Score\" isn't declared in the current scope.",
  ];
  const messages = [...excused, "Identifier not found: Scores", "Expected Score"];
  assert.deepEqual(messages.filter((message) => isMissingAutoload({ message }, ["Score"])), excused);
});

test("workers are half the cores, from one to three", () => {
  assert.deepEqual([1, 2, 4, 6, 64].map((cores) => workerCount({}, cores)), [1, 1, 2, 3, 3]);
  assert.equal(workerCount({ MERCURY_GODOT_WORKERS: "8" }, 2), 8);
  assert.throws(() => workerCount({ MERCURY_GODOT_WORKERS: "0" }), /give a whole number/);
});

test("percentiles go by nearest rank", () => {
  assert.deepEqual(spread(Array.from({ length: 120 }, (_, at) => 120 - at)), { median: 60, p95: 114, max: 120 });
});

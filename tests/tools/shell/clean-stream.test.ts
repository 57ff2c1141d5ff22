import assert from "node:assert/strict";
import { test } from "node:test";
import { CleanStream, lastFrames } from "../../../lib/tools/shell/clean-stream.ts";
import { foldRuns, RunFolder } from "../../../lib/tools/shell/fold-runs.ts";

const SECRET = "made-up-secret-123";
const frames = (draw) => Array.from({ length: 300 }, (_, at) => draw(at + 1)).join("");

function shown(text, size, isLive) {
  let passed = "";
  const stream = new CleanStream(new Map([["KEY", SECRET]]), (piece) => (passed += piece), isLive);
  const bytes = new TextEncoder().encode(text);
  for (let at = 0; at < bytes.length; at += size) stream.push(bytes.subarray(at, at + size));
  stream.end();
  return isLive ? lastFrames(passed) : passed;
}

const ONE_LINE = {
  "frames after a return": [`a\n${frames((n) => `\r${n} of 300`)}\nb\n`, "a\n300 of 300\nb\n"],
  "frames before a return": [frames((n) => `${n}%\r`), "300%"],
  "an erased line": ["working hard\r\x1b[Kdone\n", "done\n"],
  "a spinner": [`wait ${frames(() => "|\b")}ok\n`, "wait ok\n"],
  "a column": ["one\x1b[2K\x1b[1Gtwo\n", "two\n"],
  "CRLF, tabs and colours": ["\x1b[1;31m語\x1b[0m\tb\r\n\x1b]0;title\x07c\r\r\n", "語\tb\nc\n"],
  "a cleared screen": ["error\n\x1b[2J\x1b[Hagain\n", "error\nagain\n"],
  "a secret that is drawn over": [`${SECRET}\rab\n`, "abasked:KEY]\n"],
  "a secret with colours in it": ["made-up-\x1b[1msecret-123\n", "[masked:KEY]\n"],
};
for (const [name, [text, expected]] of Object.entries(ONE_LINE)) {
  test(`output is as a terminal shows it, however it is split: ${name}`, () => {
    for (const size of [1, 7, 10_000]) {
      assert.deepEqual([shown(text, size, false), shown(text, size, true)], [expected, expected]);
    }
  });
}

test("a block of several lines is redrawn in place", () => {
  const text = `top\na 0\nb 0\n${frames((n) => `\x1b[2Aa ${n}\n\x1b[2Kb ${n}\n`)}end\n`;
  for (const size of [1, 7, 10_000]) assert.equal(shown(text, size, false), "top\na 300\nb 300\nend\n");
  assert.equal(shown(text, 1, true), "top\na 0\nb 0\na 300\nb 300\nend\n");
});

test("an endless line is passed on, and a secret at the cut stays masked", () => {
  assert.equal(shown(`${SECRET} `.repeat(20_000), 4099, false), "[masked:KEY] ".repeat(20_000));
});

test("long runs of a line are folded, and short ones are left", () => {
  const text = `}\n}\n}\n${"retrying\n".repeat(500)}end\n${"\n".repeat(7)}x`;
  const expected = `}\n}\n}\nretrying\n[the line above 499 more times]\nend\n${"\n".repeat(7)}x`;
  assert.equal(foldRuns(text), expected);
  const folder = new RunFolder();
  assert.equal(text.split(/(?<=\n)/).map((line) => folder.push(line)).join("") + folder.finish(), expected);
});

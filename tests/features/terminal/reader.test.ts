import assert from "node:assert/strict";
import { test } from "node:test";
import { piecesOf } from "../../../lib/features/terminal/keys.ts";
import { isInteractiveShell, membersIn, readerAmong } from "../../../lib/features/terminal/reader.ts";
import { EMPTY_LINE, typeOn } from "../../../lib/features/terminal/typed-line.ts";

test("keys are named as people name them, and other brackets are text", () => {
  assert.deepEqual(piecesOf("a<b>c < d<lt>Up><enter><Ctrl+C><Up>\r\n<M-x>"), [
    "a<b>c < d<Up>",
    "\r",
    "\x03",
    "\x1b[A",
    "\r",
    "\x1bx",
  ]);
});

test("a line is known unless the shell would change it", () => {
  const isKnown = (keys) => typeOn(EMPTY_LINE, piecesOf(keys)).isKnown;
  const known = ["echo 'a!b' $! [!x]\n", "[ ! -e x ]\n", "x<Tab><C-c>ls\n", "x<C-u>ls\n", "<Up>", "<C-d>"];
  const unknown = ["!rm\n", "echo \"'!x'\"\n", "^a^b\n", "r<Tab>\n", "b<Left>a\n", "<Up><C-u>\n", "<C-x>", "é<BS>\n"];
  assert.deepEqual([known.filter(isKnown), unknown.filter(isKnown)], [known, []]);
});

test("a shell with a script is a program like any other", () => {
  const isShell = (line) => isInteractiveShell(line.split(" "));
  const shells = ["-zsh", "/bin/bash -il", "bash --rcfile x", "sh -s a", "busybox ash", "bash -o vi", "sh /dev/stdin"];
  const others = ["bash install.sh", "sh -ec read", "ssh host", "python3"];
  assert.deepEqual([shells.filter(isShell), others.filter(isShell)], [shells, []]);
});

test("on macOS the reader comes from ps", () => {
  const kindOf = (output, readsKeys = true) => {
    const { kind, shell } = readerAmong(membersIn(output), readsKeys);
    return [kind, shell?.pid];
  };
  assert.deepEqual(kindOf("  10   10   10 -zsh\n  11   11   10 sleep 9\n"), ["shell", 10]);
  assert.deepEqual(kindOf("  10   10   11 -zsh\n  11   11   11 vim a\n"), ["program", 10]);
  assert.deepEqual(kindOf("  10   10   10 /usr/bin/ssh host\n"), ["hidden", undefined]);
  assert.deepEqual(kindOf("  10   10   10 /usr/bin/ssh host\n", false), ["program", undefined]);
});

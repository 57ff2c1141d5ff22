// How a model that slips reads in the chat.
import assert from "node:assert/strict";
import { test } from "node:test";
import { LeakGate } from "../../../../lib/client/leak-gate.ts";
import { calls, says } from "../../../../lib/testing/scripted-model.ts";
import { answered, chatWorld } from "../../../support/chatting.ts";

const CALL = `{"name":"read_file","arguments":{"path":"a.txt"}}`;
const inPieces = (text) => says(text.match(/[^]{1,7}/g), { pauseMs: 5 });

test("a call written as text shows as the call alone, and the words around it once", async () => {
  await using world = await chatWorld([
    inPieces(`<think>Look first.</think>I will look.\n<tool_call>\n${CALL}\n</tool_call>`),
    inPieces(`<tool_call>${CALL.replace("a.txt", "b.txt")}</tool_call>`),
    inPieces("A <tools> element is only words, as is a <b"),
  ], { files: { "a.txt": "a", "b.txt": "b" } });
  const { terminal } = world;
  await terminal.submit("Go");
  assert.match(
    await answered(terminal, "Worked for"),
    /❯ Go\n\n∴ Look first\.\n\n● I will look\.\n\n● Read a\.txt, b\.txt\n\n● A <tools> element is only words, as is a <b\n\n {2}Worked/,
  );
  assert.doesNotMatch(terminal.raw(), /<tool_c|"name"|<think/);
});

test("the gate lets words through as they come, and nothing of a call", () => {
  const shown = (text) => {
    const gate = new LeakGate();
    return [...text].map((character) => gate.pass(character)).join("");
  };
  const leaks = [
    `<function=Read>{}</function>`,
    `<invoke name="Read">`,
    `[TOOL_CALLS][${CALL}]`,
    `<|start|>assistant<|channel|>commentary to=Read`,
  ];
  for (const leak of leaks) assert.equal(shown(`So: ${leak}`), "So: ");
  assert.equal(shown(CALL), "");
  for (const words of ["a < b, [A](x) and <b>c</b>.", "Write `<tool_call>` there.", `{"port": 80}`, "[1] A note"]) {
    assert.equal(shown(words), words);
  }
});

test("the command of /until shows under its own name, while it runs and after", async () => {
  const files = { "check.sh": "echo testing; until [ -e go ]; do sleep 0.05; done; test -e done" };
  await using world = await chatWorld([says("Finished"), calls("shell", { cmd: "touch done" }), says("Now")], {
    files,
    args: ["--mode", "flow"],
  });
  const { terminal } = world;
  terminal.type("/until sh check.sh\rGo\r");
  await terminal.waitFor("Checking testing…");
  world.write("go", "");
  assert.match(
    await answered(terminal, "Worked for"),
    /● Finished\n\n✗ Check failed: sh check\.sh · exit 1\n {2}└ testing\n\n● Bash touch done.*● Now\n\n● Check passed: sh check\.sh · exit 0/s,
  );
});

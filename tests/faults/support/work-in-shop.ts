// The second project of a stored home, a git checkout, and all that the first one leaves unwritten.
import assert from "node:assert/strict";
import { join } from "node:path";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { overStdio } from "../../doors/mcp-server/clients.ts";
import { answered } from "../../support/chatting.ts";
import { redPng } from "../../support/pictures.ts";
import { openTerminal } from "../../support/terminal.ts";
import { windowsOf } from "../../support/windows.ts";

/** The project's files, before the agent changes them. Git has all but `notes.txt`. */
export const SHOP = {
  "notes.txt": "Not committed\n",
  "old.txt": "To be moved\n",
  "prices.txt": "apples 3\n",
  "stock/pears.txt": "12\n",
};

const TIDY = "echo 'apples 4' >prices.txt && mv old.txt new.txt && rm -r stock notes.txt && echo made >made.txt";

export async function workInShop(world) {
  const cwd = join(world.root, "shop");
  for (const [file, text] of Object.entries(SHOP)) world.write(join(cwd, file), text);
  world.git("-C", cwd, "init", "--template=");
  world.git("-C", cwd, "add", ".", ":!notes.txt");
  world.git("-C", cwd, "commit", "-m", "Start");
  world.write(join(world.home, "pictures", "red.png"), redPng(4, 4));
  world.write(
    join(world.home, "report.js"),
    "fs = require('fs'), fs.writeFileSync(`report.${'txt'}`, 'An only copy\\n');",
  );

  await using model = await scriptedModel([
    calls("Bash", { command: "node ~/report.js" }),
    says("Reported."),
    calls("Bash", { command: TIDY }),
    says("Tidied."),

    says("Noted."),
    calls("ToolCall", {
      name: "Correct",
      input: { op: "amend", id: "seq:1", reason: "It moved", content: "the till is on port 9100" },
    }),
    says("Corrected."),

    calls("Read", { file_path: "~/pictures/red.png" }),
    says("It is red."),
    says("It is square."),
    says("Welcome."),
  ]);
  async function mercury(...words) {
    const { code, stdout, stderr } = await world.mercury(words, { cwd, env: model.env });
    assert.equal(code, 0, `${words}: ${stdout}${stderr}`);
    return stdout;
  }
  const run = async (...words) => JSON.parse(await mercury("run", ...words, "--format", "json"));
  await mercury("trust");

  await run("Report", "--title", "Undone", "--sovereign");
  assert.match(await mercury("sessions", "rewind", "Undone"), /Set aside/);
  await run("Tidy up", "--title", "Tidied", "--sovereign");

  await run("remember: the till is on port 9000", "--title", "Memory");
  await run("The till has moved", "-c", "--mode", "flow");

  await run("/add-dir ~/pictures", "--title", "First title");
  await run("What colour is the picture?", "-r", "First title");
  await run("/title Pictured", "-r", "First title");
  const fork = await run("And its shape?", "-r", "Pictured", "--fork", "--title", "Forked");
  {
    await using client = await overStdio({ ...world, project: cwd }, model, ["--client", "ci"]);
    const report = { session_id: fork.session_id, sender: "ci", message: "The build is green" };
    assert.equal((await client.call("send", report)).status, "queued");
  }
  {
    await using _daemon = windowsOf(world, model);
    await using terminal = openTerminal(world, ["--title", "Chat"], { cwd, env: model.env });
    await terminal.waitFor("New Session");
    terminal.press("enter");
    await terminal.waitFor("% context");
    await terminal.submit("Hello from the chat");
    await answered(terminal, "Welcome.");
    await terminal.submit("/theme colorblind");
    await terminal.waitFor(() => world.read(join(world.configHome, "settings.json")).includes("colorblind"));
    await terminal.submit("/exit");
    await terminal.exited;
  }

  await mercury("tune", "book");
  await mercury("host", "add", "attic", "--ssh", "ada@attic.invalid", "--os", "linux", "--port", "2222");
  await mercury("mcp", "add", "till", "--scope", "project", "--", "till-server");
  await mercury("mcp", "approve", "till");
}

// What needs no browser. `tests/live` drives a real one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { destinationOf } from "../../../lib/features/browser/destination.ts";
import { browserCandidates } from "../../../lib/features/browser/find-browser.ts";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { runRows } from "../../support/run.ts";
import { tempWorld } from "../../support/world.ts";

test("with no browser, one line says how to get one", async () => {
  await using world = tempWorld({ "index.html": "" });
  await using model = await scriptedModel([calls("Browser", { url: "index.html" }), says("Done.")]);
  await runRows(world, model, ["Go"], { env: { CHROME_PATH: world.path("absent") } });
  assert.match(model.lastToolResult(), /^Cannot open a page without a browser: install Chrome.*CHROME_PATH$/);
});

test("a page is an address, with or without its scheme, or a file", async () => {
  await using world = tempWorld();
  const hrefOf = (text) => destinationOf(text, { place: world.place() }).href.replace(world.project, "");
  assert.deepEqual(["localhost:5173/#/cart", "https://a.test/b", "dist/a b.html?x=1#y"].map(hrefOf), [
    "http://localhost:5173/#/cart",
    "https://a.test/b",
    "file:///dist/a%20b.html?x=1#y",
  ]);
  assert.throws(() => hrefOf("view-source:file:///etc/hosts"), /give an http or https address/);
});

test("permissions check judges a page as a fetch or a read", async () => {
  await using world = tempWorld();
  world.settings({ guardrails: { deny: ["WebFetch(domain:a.test)", "Read(private/**)"] } });
  const input = ["https://a.test", "https://b.test", "private/a.html", "a.html"]
    .map((url) => JSON.stringify({ tool: "Browser", input: { url } })).join("\n");
  const { stdout } = await world.mercury(["permissions", "check", "-"], { stdin: input });
  assert.deepEqual(stdout.match(/(?<="decision":")\w+/g), ["deny", "ask", "deny", "allow"]);
});

test("browsers are looked for where macOS and Windows install them", () => {
  const windows = browserCandidates({ platform: "win32", userHome: "C:\\u", env: { "ProgramFiles(x86)": "C:\\P" } });
  assert.equal(windows.at(-1), "C:\\P\\Microsoft\\Edge\\Application\\msedge.exe");
  const mac = browserCandidates({ platform: "darwin", userHome: "/u", env: {} });
  assert.equal(mac[0], "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome");
});

// Browser, in Debian's Chromium.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { attempt } from "../../lib/protocol/errors.ts";
import { calls, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { processTable } from "../../lib/workspace/process-table.ts";
import { freePort } from "../features/background/free-port.ts";
import { openHost } from "../support/host.ts";
import { runRows } from "../support/run.ts";
import { eventually } from "../support/workbench.ts";
import { tempWorld } from "../support/world.ts";
import { cached, run } from "./support/cache.ts";
import { debianPackages } from "./support/debian.ts";

await debianPackages("chromium");

const SECRET = "made-up-secret-123";
const LOOPBACK = ["--mode", "flow", "--allowed-tools", "WebFetch(domain:127.0.0.1)"];
const browse = (input) => calls("Browser", input);

/** A step that uses the reference of the latest line which starts with `line`. */
const on = (line, step, more) => (request) => {
  const tree = request.messages.map(({ text }) => text).join("\n");
  return browse({ [step]: [...tree.matchAll(new RegExp(`${line} \\[(e\\d+)\\]`, "g"))].at(-1)[1], ...more });
};

async function turn(world, steps, flags = LOOPBACK) {
  await using model = await scriptedModel([...steps, says("Done.")]);
  const ran = await runRows(world, model, ["Go", ...flags], { env: { MY_TOKEN: SECRET } });
  assert.equal(ran.stderr, "");
  // The browser's crash handlers detach from it, and end by themselves just after it.
  const commandOf = ({ pid }) => attempt(() => readFileSync(`/proc/${pid}/cmdline`, "utf8"));
  await eventually(() => !processTable().some((row) => commandOf(row)?.includes(world.root)));
  assert.deepEqual(readdirSync(world.root, { recursive: true }).filter((path) => /scratchpad.browser-/.test(path)), []);
  return { model, results: model.toolResults(), statuses: ran.ofType("tool_result").map(({ status }) => status) };
}

async function serve(pages) {
  const asked = [];
  const server = createServer(({ url }, response) => {
    asked.push(url);
    if (pages[url] instanceof URL) return response.writeHead(302, { location: pages[url].href }).end();
    response.writeHead(url in pages ? 200 : 404, { "content-type": "text/html" }).end(pages[url]);
  }).on("upgrade", ({ url }, socket) => (asked.push(url), socket.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => (server.closeAllConnections(), void server.close());
  return { asked, url: `http://127.0.0.1:${server.address().port}`, [Symbol.dispose]: close };
}

test("a bug in a Vite app is seen, mended and checked", async () => {
  const vite = await cached("vite-7", (cwd) => run("npm", ["install", "--prefix", ".", "vite@7"], { cwd }));
  const port = await freePort();
  await using world = tempWorld({
    "index.html": `<title>Shopping</title><h1>Shopping</h1><form><label>Item <input></label><button>Add</button></form>
      <ul></ul><script type="module" src="/main.js"></script>`,
    "main.js": `const items = [];
      document.forms[0].onsubmit = (event) => {
        event.preventDefault();
        items.pushh(document.querySelector("input").value);
        document.querySelector("ul").innerHTML = items.map((item) => "<li>" + item).join("");
      };`,
  });
  symlinkSync(join(vite, "node_modules"), world.path("node_modules"));
  const url = `http://127.0.0.1:${port}/`;
  const { results, model } = await turn(
    world,
    [
      calls("Bash", {
        command: `npx vite --host 127.0.0.1 --port ${port}`,
        description: "vite",
        run_in_background: true,
      }),
      calls("Wait", { until: url }),
      browse({ url }),
      on("textbox \"Item\"", "type", { text: "Milk", press: "Enter" }),
      calls("Bash", { command: "sed -i s/pushh/push/ main.js" }),
      browse({ url }),
      on("textbox \"Item\"", "type", { text: "Eggs" }),
      on("button \"Add\"", "click", { screenshot: true }),
      calls("Bash", { command: "echo 'let = = 1' >> main.js" }),
      browse({ url }),
      calls("Bash", { command: "echo 'import \"./absent.js\"' > main.js" }),
      browse({ wait_for: "Failed to resolve" }),
      calls("TaskStop", { task_id: "vite" }),
    ],
    ["--mode", "flow"],
  );
  assert.match(results[2], /"Shopping"\..*\nheading "Shopping" \[e1\] level=1\n[^]*button "Add"/);
  assert.match(results[3], /^Errors:\n- Uncaught TypeError: items.pushh is not a function\n.*main\.js:4/);
  assert.match(results[7], /list \[e\d+\]\n {2}listitem "Eggs"/);
  assert.doesNotMatch(results[7], /Errors|Failed/);
  assert.match(JSON.stringify(model.requests[8].body), /"image\/png","data":"iVBOR/);
  assert.match(results[9], /Uncaught SyntaxError: .*main\.js.*:6:\d+\)/);
  assert.match(results[11], /Failed to resolve import/);
});

test("a page is read once its slow script has fetched, with errors at the source's lines", async () => {
  const map = { version: 3, sources: ["cart.jsx"], names: [], mappings: ";;AAMA" };
  using site = await serve({
    "/": `<script async src="/cart.js"></script>`,
    "/cart.js": `console.info("%cReady %s", "color:red", "now", { n: 1, s: "a" }, [2]);
      setTimeout(() => { for (const end = Date.now() + 400; Date.now() < end;); fetch("/items").then((r) => r.text()).then(draw); });
      function draw(text) { document.body.textContent = text; null.total; }
      //# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(map))}`,
    "/items": "Tea",
  });
  await using world = tempWorld();
  const { results } = await turn(world, [browse({ url: site.url })]);
  assert.match(results[0], /^- info: Ready now \{n: 1, s: "a"\} \[2\]$/m);
  assert.match(results[0], /at draw \(.*\/cart\.jsx:7:1\)[^]*"Tea"/);
});

test("controls, frames, dialogs, covers and new tabs work as they do for a person", async () => {
  using site = await serve({
    "/": `<select aria-label="Size"><option>S<option>L</select><input type=date aria-label="Day">
      <input type=checkbox aria-label="Gift"><div onclick="confirm('Sure?') && console.warn('yes')">Remove</div>
      <iframe src="/inner"></iframe><a href="/inner" target=_blank>More</a><img src="/gone.png" alt="">
      <p style="position:relative"><button>Under</button><i id=veil style="position:absolute;inset:0"></i></p>`,
    "/inner": `<button onclick="this.textContent = 'Pressed'">Inner</button>`,
  });
  await using world = tempWorld();
  const { results, statuses } = await turn(world, [
    browse({}),
    browse({ url: site.url }),
    on("combobox \"Size\"", "type", { text: "L" }),
    on("Date \"Day\"", "type", { text: "2030-01-02" }),
    on("checkbox \"Gift\"", "click"),
    on("text \"Remove\"", "click"),
    on("button \"Inner\"", "click"),
    on("button \"Under\"", "click"),
    browse({ width: 400, evaluate: "await Promise.resolve({ innerWidth })" }),
    browse({ click: "e999" }),
    on("link \"More\"", "click", { wait_for: "^button \"Inner" }),
    browse({ url: `http://127.0.0.1:${await freePort()}` }),
  ]);
  const expected = [
    /^No page is open/,
    /^Failed requests:\n- GET .*gone\.png: 404\n\[/,
    /combobox "Size" \[e\d+\] value="L"/,
    /value="2030-01-02"/,
    /checkbox "Gift" .*checked=true/,
    /confirm: Sure\?[^]*warn: yes/,
    /button "Pressed"/,
    /^The click landed on <i id="veil"/,
    /^Value: {"innerWidth":400}/,
    /^Cannot find "e999"/,
    /^\[http:.*\/inner /,
    /^Cannot open .*: nothing listens on port/,
  ];
  expected.forEach((pattern, at) => assert.match(results[at], pattern));
  assert.deepEqual(statuses.flatMap((status, at) => (status === "ok" ? [] : at)), [0, 9, 11]);
});

test("no request reaches an address that the user declined, and one yes lasts", async () => {
  using other = await serve({ "/": "other" });
  using site = await serve({
    "/": `<img src="${other.url}/img"><iframe src="${other.url}/frame"></iframe><script>
      new WebSocket("${other.url.replace("http", "ws")}/socket");
      new Worker(URL.createObjectURL(new Blob(['fetch("${other.url}/worker")'])));</script>`,
    "/away": new URL(other.url),
  });
  await using world = tempWorld();
  const steps = [browse({ url: site.url }), browse({ evaluate: "location = '/away'" })];
  await using model = await scriptedModel([...steps, says("Done."), ...steps.slice(0, 1), steps[1], says("Done.")]);
  const host = await openHost(world, model, { flags: ["--mode", "flow"] });
  let count = 0;
  async function answer(url, outcome) {
    const request = await host.permissionRequest(++count);
    assert.equal(new URL(request.params.input.url).origin, url);
    host.answer(request, { outcome });
  }
  await host.prompt("Go");
  await answer(site.url, "allow");
  await answer(other.url, "deny");
  await answer(other.url, "deny");
  await host.outcome();
  assert.deepEqual(other.asked, []);
  assert.match(model.toolResults()[0], /img: The user declined/);

  await host.prompt("Again");
  await answer(site.url, "allow");
  await answer(other.url, "allow");
  await host.outcome(2);
  assert.deepEqual(["/img", "/frame", "/socket", "/"].filter((path) => !other.asked.includes(path)), []);
  assert.equal(host.notified("permission/request").length, count);
  await host.close();
});

for (const flags of [[], ["--sandbox"]]) {
  test(`files follow the Read rules, and secrets are masked ${flags}`, async () => {
    await using world = tempWorld({
      "a page.html": `<iframe src="private/notes.txt"></iframe><iframe src="open.txt"></iframe><p>${SECRET}</p>`,
      "private/notes.txt": "hidden words",
      "open.txt": "open words",
    });
    world.settings({ guardrails: { deny: ["Read(private/**)"] } });
    const { results, statuses, model } = await turn(
      world,
      [
        browse({ url: "a page.html", screenshot: true }),
        browse({ evaluate: "location = 'private/notes.txt'" }),
        browse({ url: "private/notes.txt" }),
        browse({ url: "chrome://version" }),
        browse({ close: true }),
      ],
      ["--mode", "flow", ...flags],
    );
    assert.match(results[0], /^No screenshot[^]*notes\.txt: Your deny rule[^]*open words[^]*\[masked:MY_TOKEN\]/);
    assert.doesNotMatch(JSON.stringify(model.requests.at(-1).body), /hidden words|made-up-secret|image\/png/);
    assert.deepEqual(statuses.slice(2), ["refused", "error", "ok"]);
  });
}

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { entryOf } from "../../../lib/features/mcp/entry.ts";
import { namedCode } from "../../../lib/features/mcp/named-code.ts";
import { FIXTURE } from "../../support/mcp.ts";
import { tempWorld } from "../../support/world.ts";

test("an approval ends when the server's script changes, and outlasts its data", async () => {
  await using world = tempWorld({ "serve.sh": `exec node ${FIXTURE}\n`, "data.db": "one" });
  world.trust();
  const mcp = async (...words) => (await world.mercury(["mcp", ...words])).stdout;
  await mcp("add", "-s", "project", "db", "sh", "serve.sh", "data.db");
  await mcp("approve", "db");
  world.write("data.db", "two");
  assert.match(await mcp("list"), /connected/);
  world.write("serve.sh", `touch ran\nexec node ${FIXTURE}\n`);
  assert.match(await mcp("list"), /has changed since it was approved/);
  assert.equal(existsSync(world.path("ran")), false);
});

test("a script is found through a shell line, a package script, a module's name and its imports", async () => {
  await using world = tempWorld({
    "package.json": { main: "tools/lib.js", scripts: { mcp: "node tools/main", test: "jest" } },
    "tools/main.js": `import "./lib.js"`,
    "tools/lib.js": "lib",
    "pkg/server.py": "from .util import x",
    "cmd/serve/main.go": "package main",
    "pkg/util.py": "util",
  });
  const codeOf = (command, ...args) => namedCode(entryOf({ command, args }), world.project, world.project);
  assert.deepEqual(codeOf("bash", "-c", "cd . && node ${PWD}/tools/lib.js"), ["lib"]);
  assert.deepEqual(codeOf("npm", "run", "mcp"), [`import "./lib.js"`, "lib", "node tools/main"]);
  assert.deepEqual(codeOf("python3", "-m", "pkg.server"), ["from .util import x", "util"]);
  assert.deepEqual(codeOf("node", "."), ["lib"]);
  assert.deepEqual(codeOf("go", "run", "./cmd/serve"), ["package main"]);
  assert.deepEqual(codeOf("npx", "-y", "some-server", "."), []);
});

test("the project's shared file takes a reference, and no secret", async () => {
  await using world = tempWorld();
  const add = (...words) => world.mercury(["mcp", "add", "-s", "project", "db", ...words]);
  for (
    const words of [
      ["serve", "-e", "TOKEN=abc"],
      ["serve", "-e", "DATABASE_URL=postgres://me:hunter22@host/db"],
      ["serve", "-e", "TOKEN=${TOKEN:-abc}"],
      ["https://example.invalid/mcp?v=1&api_key=abc"],
      ["https://example.invalid/mcp?api_key=abc"],
      ["https://example.invalid/mcp", "-H", "X-Auth: abc"],
      ["https://example.invalid/mcp", "-H", "Authorization: Bearer abc"],
    ]
  ) {
    const { code, stderr } = await add(...words);
    assert.deepEqual([code, existsSync(world.path(".mercury/mcp.json"))], [2, false], String(words));
    assert.match(stderr, /holds a secret.*pass -s local/);
  }
  assert.equal((await add("serve", "-e", "TOKEN=${TOKEN}", "-e", "MAX_TOKENS=500")).code, 0);
});

test("a key in an address's query is not shown", async () => {
  await using world = tempWorld();
  await world.mercury(["mcp", "import", "db", `{"url":"http://127.0.0.1:1/mcp?key=hush&v=1","disabled":true}`]);
  assert.match((await world.mercury(["mcp", "list"])).stdout, /\/mcp\?key=\*\*\*&v=1/);
});

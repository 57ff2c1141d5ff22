import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { calls, says, scriptedModel } from "../../lib/testing/scripted-model.ts";
import { mask, Masker } from "../../lib/tools/secrets.ts";
import { runRows } from "../support/run.ts";
import { tempWorld } from "../support/world.ts";

const FLOW = ["Go", "--mode", "flow"];
const edit = (old_string, new_string) => calls("Edit", { file_path: "a.txt", old_string, new_string });

test("a password in an address is masked however the text is cut, and other addresses are left alone", () => {
  const table = {
    "postgres://me:hunter@db/app": "postgres://me:[masked:password]@db/app",
    "https://me:p@ss@registry/@scope/a": "https://me:[masked:password]@registry/@scope/a",
    "http://me:a/b@proxy:8080": "http://me:[masked:password]@proxy:8080",
    "https://glpat-MadeUpAndAllLettersHere@forge/a.git": "https://[masked:password]@forge/a.git",
    "redis://:12345@cache": "redis://:[masked:password]@cache",
    "https://madeup0123456789abcdefgh@forge/a.git": "https://[masked:password]@forge/a.git",
    "jdbc:mysql://db/app?user=me&password=hunter&ssl=1": "jdbc:mysql://db/app?user=me&password=[masked:password]&ssl=1",
    "(https://a/?Client_Secret=madeup01&api-key=madeup02).":
      "(https://a/?Client_Secret=[masked:password]&api-key=[masked:password]).",
    "pg://me:one@db?sslpassword=two": "pg://me:[masked:password]@db?sslpassword=[masked:password]",
    "GET /login?pwd=a%20b HTTP/1.1": "GET /login?pwd=[masked:password] HTTP/1.1",
    "jdbc:sqlserver://db;user=me;password=p#1;": "jdbc:sqlserver://db;user=me;password=[masked:password];",
    "Data Source=db; User Id=me; Password=hunter": "Data Source=db; User Id=me; Password=[masked:password]",
    "https://forge/raw/a?token=madeup0123": "https://forge/raw/a?token=[masked:password]",
  };
  const plain = [
    "http://localhost:3000/@vite/client",
    "ssh://git@forge/a",
    "pg://me:${PASS}@db",
    "pg://pg:pg@db",
    "http://localhost:8888/lab?token=madeup0123",
    "https://a/list?page_token=madeup0123&api_key=YOUR_KEY_HERE",
    "`/in?password=${password}` + '/in?password=' + password",
    "read();password=form.value;ok&&token==expected1?pass=1:0",
  ];
  for (const [text, masked = text] of [...Object.entries(table), ...plain.map((text) => [text])]) {
    const masker = new Masker(new Map());
    const streamed = [...text].map((character) => masker.push(character)).join("") + masker.finish();
    assert.deepEqual([mask(text, new Map()), streamed], [masked, masked]);
  }
});

test("env and git remote -v show the model no password", async () => {
  await using world = tempWorld();
  world.git("init");
  world.git("remote", "add", "origin", "https://me:remote-pw1@example.invalid/a.git");
  await using model = await scriptedModel([calls("Bash", { command: "env; git remote -v" }), says("Done")]);
  const env = {
    DATABASE_URL: "postgres://me:base-pw2@db/app",
    FTP_PROXY: "me:12/proxy-pw3@proxy:80",
    JDBC_URL: "jdbc:postgresql://db/app?user=me&password=jdbc-pw4&ssl=true",
    CONNECTION: "Server=db;User Id=me@corp;Password=string-pw5;",
  };
  await runRows(world, model, FLOW, { env });
  assert.match(model.lastToolResult(), /origin\s+https:\/\/me:\[masked:password\]@example/);
  assert.doesNotMatch(model.lastToolResult(), /-pw\d/);
});

test("stored keys and a key command's key are masked", async () => {
  await using world = tempWorld({ "leak.txt": "made-up-stored-1 made-up-command-2" });
  world.write(join(world.configHome, ".credentials.json"), { openai: { kind: "key", key: "made-up-stored-1" } });
  world.settings({ credentials: { keyCommand: "echo made-up-command-2" } });
  await using model = await scriptedModel([calls("Bash", { command: "cat leak.txt" }), says("Done")]);
  await runRows(world, model, [...FLOW, "--model", model.id], { env: { ANTHROPIC_API_KEY: "" } });
  assert.equal(model.lastToolResult(), "[masked:stored openai key] [masked:anthropic key]");
});

test("an edit keeps the secret that its mask stands for, and no other write takes a mask", async () => {
  await using world = tempWorld({ "a.txt": "login('test1234')\npg://me:one@a\npg://me:two@b\n" });
  await using model = await scriptedModel([
    edit("login('[masked:DB_PASSWORD]')", "signIn('[masked:DB_PASSWORD]')"),
    edit("pg://me:[masked:password]@b", "pg://me:[masked:password]@b/app"),
    calls("Write", { file_path: "b.txt", content: "[masked:DB_PASSWORD]" }),
    calls("Write", { file_path: "b.txt", content: "pg://me:[masked:password]@b" }),
    says("Done"),
    says("Done, but for b.txt"),
  ]);
  const { stdout } = await runRows(world, model, FLOW, { env: { DB_PASSWORD: "test1234" } });
  assert.equal(world.read("a.txt"), "signIn('test1234')\npg://me:one@a\npg://me:two@b/app\n");
  assert.equal(existsSync(world.path("b.txt")), false);
  assert.doesNotMatch(stdout, /test1234|:two@/);
});

test("a proxy that cannot be used is named without its password", async () => {
  await using world = tempWorld();
  // Loopback is never proxied, so the provider has a name that cannot resolve. The refusal comes before any request.
  const provider = { ANTHROPIC_API_KEY: "made-up", ANTHROPIC_BASE_URL: "https://provider.invalid" };
  for (const password of ["top/hush", "12/hush", "top#hush"]) {
    const env = { ...provider, HTTPS_PROXY: `http://me:${password}@127.0.0.1:1` };
    const { code, stdout, stderr } = await world.mercury(["run", "Hi"], { env });
    assert.equal(code, 1);
    assert.match(stderr, /proxy "http:\/\/127\.0\.0\.1:1".*%2F/);
    assert.doesNotMatch(stdout + stderr, /hush/);
  }
});

test("a password in a query is hidden by every tool, kept by an edit, and written nowhere else", async () => {
  const address = (host, password) => `https://${host}/in?user=me&password=${password}`;
  const hidden = address("b", "[masked:password]");
  await using world = tempWorld({ "a.txt": `${address("a", "hush-1")}\n${address("b", "hush-2")}\n` });
  await using model = await scriptedModel([
    calls("Read", { file_path: "a.txt" }),
    calls("Grep", { pattern: "user", output_mode: "content" }),
    calls("Bash", { command: "cat a.txt" }),
    calls("Write", { file_path: "b.txt", content: hidden }),
    edit(hidden, `${hidden}&ssl=1`),
    says("Done, but for b.txt"),
  ]);
  const { stdout } = await runRows(world, model, FLOW);
  assert.equal(world.read("a.txt"), `${address("a", "hush-1")}\n${address("b", "hush-2")}&ssl=1\n`);
  assert.equal(existsSync(world.path("b.txt")), false);
  assert.doesNotMatch(stdout + model.requests.at(-1).text, /hush/);
});

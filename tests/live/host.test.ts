import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { test } from "node:test";
import { launchd } from "../../lib/programs/host/services/launchd.ts";
import { systemd } from "../../lib/programs/host/services/systemd.ts";
import { task } from "../../lib/programs/host/services/task.ts";
import { ABSENT } from "../../lib/programs/host/shells/shell.ts";
import { windowsShell } from "../../lib/programs/host/shells/windows.ts";
import { runProgram } from "../../lib/workspace/processes.ts";
import { digestOf, eventually, hostWorld, mockHub } from "../support/hosting.ts";
import { condaPrograms, run } from "./support/cache.ts";
import { debianPackages } from "./support/debian.ts";
import { llamaPrograms, smallChatModel } from "./support/llama.ts";
import { sshBox } from "./support/sshd.ts";

const SMALL = { engine: "llamacpp", model: "me/small", files: ["small.gguf"], memoryGb: 1, flags: ["--temp", "0"] };
const CHAT_ML =
  "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n";
const AWKWARD = "it's \"a\" $HOME 100%h <&> `é` [x]";

const weights = async () => readFileSync(await smallChatModel());

async function llamaWorld(hub) {
  const world = hostWorld({ "llama-server": `exec ${await llamaPrograms()}/llama-server "$@"` });
  world.env.HF_ENDPOINT = hub.url;
  world.recipes({ small: { ...SMALL, contextWindow: 8192 } });
  return world;
}

async function succeeds(running) {
  const { code, stdout, stderr } = await running;
  assert.equal(code, 0, stdout + stderr);
  return stdout;
}

async function assertAnswers(world, id) {
  const words = ["run", "--format", "json", "What is the capital of France?"];
  const printed = await succeeds(world.mercury(words, { env: { MERCURY_MAX_OUTPUT_TOKENS: "200" } }));
  const { answer, models } = JSON.parse(printed);
  assert.deepEqual(Object.keys(models), [id]);
  assert.match(answer, /Paris/, printed);
}

test("a bare start downloads a model, llama.cpp serves it, and a run gets its reply", async () => {
  await using hub = await mockHub({ "small.gguf": await weights() });
  await using world = await llamaWorld(hub);
  await succeeds(world.host("start", "--yes"));
  await assertAnswers(world, "compat/box-this-computer/me/small");
  const { baseUrl } = world.saved("settings.json").compatProvider["box-this-computer"];
  const keyless = await fetch(`${baseUrl}/chat/completions`, { method: "POST", body: "{}" });
  assert.deepEqual([keyless.status, (await keyless.json()).error.type], [401, "authentication_error"]);
  assert.match(await succeeds(world.host("status")), /running .* 0 of \d+ slots busy · [\d.]+ tokens\/s\n$/);
  assert.match(await succeeds(world.host("logs")), /listening on http:\/\/127\.0\.0\.1:/);
});

test("a box downloads for itself and serves through a tunnel, which comes back after a drop", async () => {
  await using hub = await mockHub({ "small.gguf": await weights() });
  await using world = await llamaWorld(hub);
  await using box = await sshBox(world, "gpu");
  world.write(join(box.home, ".bashrc"), "echo Welcome");
  const bank = join(box.home, AWKWARD);
  const start = () => world.host("start", "gpu", "small", "--download", `~/${AWKWARD}`, "--yes");

  hub.claims = { sha256: digestOf("another file") };
  assert.match((await start()).stderr, /its SHA-256 is \w{64}, not/);
  assert.equal(existsSync(join(bank, "me--small")), false);
  hub.claims = {};
  world.write(join(bank, ".me--small.partial/small.gguf"), (await weights()).subarray(0, 1000));
  await succeeds(start());
  assert.deepEqual([hub.ranges, readdirSync(bank), existsSync(world.bank)], [[0, 1000], ["me--small"], false]);
  await assertAnswers(world, "compat/box-gpu/me/small");

  await box.down();
  assert.match(await succeeds(world.host("status", "gpu")), /^gpu: failed .* Cannot reach the box "gpu": .*refused/);
  await box.up();
  await eventually(async () => (await succeeds(world.host("status", "gpu"))).startsWith("gpu: running"));
  await assertAnswers(world, "compat/box-gpu/me/small");

  assert.match(await succeeds(world.host("restart", "gpu")), /^Checking the weights/);
  assert.match(await succeeds(world.host("logs", "gpu")), /listening/);
  const { baseUrl } = world.saved("settings.json").compatProvider["box-gpu"];
  await succeeds(world.host("uninstall", "gpu"));
  await assert.rejects(fetch(`${baseUrl}/models`));
  assert.deepEqual([readdirSync(join(box.home, ".local/share/mercury-host")), readdirSync(bank)], [[], ["me--small"]]);
});

test("a tunnel that is forbidden, or cannot log in, stops the start with its log", async () => {
  await using world = hostWorld();
  await using box = await sshBox(world, "shut", "AllowTcpForwarding no");
  for (const home of [world.home, box.home]) world.stock(join(home, "models", "tuned"), "Hello.");
  assert.match((await world.host("start", "shut", "tuned")).stderr, /its sshd forbids forwarding/);

  const asItWas = world.read(join(world.bin, "ssh"));
  world.program("ssh", `case "$*" in *" -N "*) set -- -l nobody-here "$@" ;; esac\n${asItWas}`);
  assert.match((await world.host("start", "shut", "tuned")).stderr, /does not stay up[^]*Permission denied/);
});

/** A registry on loopback that holds one model, under a certificate of its own. */
async function ollamaRegistry(world, model) {
  const [key, cert] = [world.path("key.pem"), world.path("cert.pem")];
  const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"];
  await run("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject]);
  const parts = [JSON.stringify({ model_format: "gguf" }), JSON.stringify({ temperature: 0 }), CHAT_ML, model];
  const blobs = new Map(parts.map((part) => [`sha256:${digestOf(part)}`, part]));
  const [config, ...layers] = ["config", "params", "template", "model"].map((kind, index) => ({
    mediaType: `application/vnd.ollama.image.${kind}`,
    digest: [...blobs.keys()][index],
    size: parts[index].length,
  }));
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (request, response) => {
    const name = request.url.split("/").at(-1);
    const body = name === "q8" ? JSON.stringify({ schemaVersion: 2, config, layers }) : blobs.get(name);
    if (!body) return response.writeHead(404).end();
    const [, from = 0, to = body.length - 1] = /(\d+)-(\d+)/.exec(request.headers.range ?? "") ?? [];
    const part = body.slice(Number(from), Number(to) + 1);
    const location = `https://${request.headers.host}${request.url}`;
    response.writeHead(request.headers.range ? 206 : 200, { "content-length": part.length, location }).end(part);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    name: `localhost:${server.address().port}/me/small`,
    cert,
    [Symbol.asyncDispose]: () => (server.closeAllConnections(), once(server.close(), "close")),
  };
}

test("Ollama pulls into the Bank, serves from it, and mends it", async () => {
  await using world = hostWorld({ ollama: `exec ${await condaPrograms("ollama", "ollama=*=cpu*")}/ollama "$@"` });
  await using registry = await ollamaRegistry(world, await weights());
  Object.assign(world.env, { SSL_CERT_FILE: registry.cert, OLLAMA_NO_CLOUD: "1" });
  const recipe = (tag) => ({ engine: "ollama", model: `${registry.name}:${tag}`, memoryGb: 1, contextWindow: 8192 });
  world.recipes({ small: recipe("q8"), lost: recipe("lost") });
  assert.match((await world.host("start", "lost", "--yes")).stderr, /^Cannot download .*:lost: Ollama says/);

  await succeeds(world.host("start", "small", "--yes"));
  await assertAnswers(world, `compat/box-this-computer/${registry.name}:q8`);
  const [{ path }] = Object.values(world.saved("bank.json").models);
  await run("sha256sum", ["--check", "SHA256SUMS"], { cwd: path });
  assert.match(await succeeds(world.host("status")), /running · Ollama .* in memory/);

  await succeeds(world.host("stop"));
  world.write(join(path, "blobs", `sha256-${digestOf(await weights())}`), "damaged");
  assert.match((await world.host("start", "--yes")).stderr, /but SHA256SUMS says/);
  await succeeds(world.host("start", "--download", world.bank, "--yes"));
  await run("sha256sum", ["--check", "SHA256SUMS"], { cwd: path });
});

test("systemd and a property list parser read the service files as they were meant", async () => {
  await debianPackages("systemd", "python3");
  await using world = hostWorld();
  const layout = { label: "ai.mercury-cli.host.gpu", home: world.home, script: `/${AWKWARD}\\/engine.sh` };
  const [unit, plist] = [systemd, launchd].map((manager) => manager.definition(layout));
  for (const { path, text } of [unit, plist]) world.write(path, text);

  const verify = (env) => run("systemd-analyze", ["verify", unit.path], { env: { ...world.env, ...env } });
  assert.deepEqual({ ...await verify() }, { stdout: "", stderr: "" });
  const { stdout: dump } = await verify({ SYSTEMD_LOG_LEVEL: "debug" });
  // It shows a word in a shell's double quotes, and turns `$$` into `$` only when it runs it.
  const shown = layout.script.replace("$", "$$$$").replace(/["$`\\]/g, "\\$&");
  assert.equal(/Command Line: (.*)/.exec(dump)[1], `/bin/sh "${shown}"`);

  const toJson = "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
  assert.deepEqual(JSON.parse((await run("python3", ["-c", toJson, plist.path])).stdout), {
    Label: layout.label,
    ProgramArguments: ["/bin/sh", layout.script],
    RunAtLoad: true,
    KeepAlive: { SuccessfulExit: false },
    ProcessType: "Interactive",
  });
});

test("PowerShell runs the scripts for Windows that need no Windows, and parses the rest", async () => {
  const pwsh = join(await condaPrograms("powershell"), "pwsh");
  await using hub = await mockHub({ "a.gguf": "weights" });
  await using world = hostWorld();
  const shell = windowsShell;
  const options = { cwd: world.project, env: { ...world.env, POWERSHELL_TELEMETRY_OPTOUT: "1" } };
  const runs = (...steps) =>
    runProgram([pwsh, ...shell.reader.slice(1)], { ...options, input: shell.whole("mark", steps.join("\n")) });
  const [script, log, fetched, moved] = ["engine.ps1", "engine.log", "new/a.gguf", "old/a.gguf"]
    .map((name) => world.path(`it's ‘é’ $HOME [x]/${name}`));

  const job = { argv: ["sh", "-c", "echo \"$1\"; echo \"$SET\"", "-", AWKWARD], env: { SET: AWKWARD } };
  await succeeds(runs(shell.write(script, shell.launcher(job, log))));
  await succeeds(runProgram([pwsh, "-NoProfile", "-File", script], options));
  assert.equal(await succeeds(runs(shell.tail(log, 100))), `mark\n${AWKWARD}\n${AWKWARD}\n`);

  await succeeds(runs(shell.fetch(`${hub.url}/me/a/resolve/main/a.gguf`, fetched)));
  const printed = await succeeds(runs(shell.move(fetched, moved), shell.digest(moved), shell.read(moved)));
  assert.equal(printed, `mark\n${digestOf("weights")}\nweights\n`);
  assert.match(await succeeds(runs(shell.room(world.path("none")))), /^mark\n[1-9]\d*\n0\n$/);
  assert.equal((await runs(shell.remove(moved), shell.exists(moved))).code, ABSENT);

  const layout = { label: "ai.mercury-cli.host.gpu", script: "C:\\Users\\it's me\\engine.ps1" };
  const others = [task.start(layout), task.stop(layout), task.check(layout), shell.survey(["ollama"])];
  world.write("others.ps1", [...others, shell.launcher({ ...job, forever: true }, log).slice(1)].join("\n"));
  await succeeds(runs("[void][scriptblock]::Create((Get-Content -Raw others.ps1))"));
});

// Gives each small job to Mercury on a real model, and prints a JSON line for it. Run it where loopback is the only network.
import { spawnSync } from "node:child_process";
import process from "node:process";
import { tempWorld } from "../../support/world.ts";
import { run } from "./cache.ts";
import { freePort, startServer } from "./server.ts";
import jobs from "./small-jobs.mjs";

const [ollama, model, mercury] = process.argv.slice(2);
const JOB_MS = 240_000;

/** The model's own chat form, with its reasoning turned off. */
const TEMPLATE =
  "<|im_start|>system\n## Metadata\n\nReasoning Mode: /no_think\n\n## Custom Instructions\n\n{{ .System }}\n\n<|im_end|>\n"
  + "{{ range .Messages }}{{ if ne .Role \"system\" }}<|im_start|>{{ .Role }}\n"
  + "{{ if eq .Role \"assistant\" }}<think>\n\n</think>\n{{ end }}{{ .Content }}<|im_end|>\n{{ end }}{{ end }}"
  + "<|im_start|>assistant\n<think>\n\n</think>\n";
const PARAMETERS = ["temperature 0", "num_predict 400", "stop <|im_end|>"].map((each) => `PARAMETER ${each}\n`).join(
  "",
);

await using host = tempWorld({ Modelfile: `FROM ${model}\n${PARAMETERS}TEMPLATE """${TEMPLATE}"""\n` });
const port = await freePort();
const env = { HOME: host.home, OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NO_CLOUD: "1", OLLAMA_KEEP_ALIVE: "-1" };
await using server = await startServer([ollama, "serve"], { port, readyPath: "/api/tags", env });
await run(ollama, ["create", "worker"], { cwd: host.project, env });

for (const [name, { files, prompt, answer, check = "true" }] of Object.entries(jobs)) {
  await using world = tempWorld(files);
  world.settings({ models: { "local/worker:latest": { contextWindow: 32_768 } } });
  for (const words of [["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]]) world.git(...words);
  // A real model chooses the commands, and writes the code that the check runs.
  const walls = ["--ro-bind", "/", "/", "--dev", "/dev", "--unshare-pid", "--proc", "/proc", "--die-with-parent"];
  const confined = (...words) =>
    spawnSync("bwrap", [...walls, "--bind", world.root, world.root, "--chdir", world.project, ...words], {
      env: { ...world.env, MERCURY_LOCAL_PROBE_TARGETS: `ollama=${server.url}` },
      encoding: "utf8",
      stdio: ["ignore", "pipe", "inherit"],
      timeout: JOB_MS,
    });
  const { stdout } = confined(
    mercury,
    "run",
    prompt,
    "--mode",
    "flow",
    "--trust",
    "--max-turns",
    "12",
    "--format",
    "json",
  );
  const outcome = JSON.parse(stdout || "{}");
  const solved = outcome.status === "completed" && (answer?.test(outcome.answer) ?? true)
    && confined("sh", "-c", check).status === 0;
  console.log(
    JSON.stringify({
      name,
      solved,
      status: outcome.status,
      steps: outcome.steps,
      ms: outcome.wall_ms,
      answer: outcome.answer,
    }),
  );
}

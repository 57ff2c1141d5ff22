// Answers as llama-server does, from a "model" whose bytes are its one reply. One that says "crash" does not load.
const { readFileSync } = require("node:fs");
const { createServer } = require("node:http");
const process = require("node:process");

const flag = (name) => process.argv[process.argv.lastIndexOf(name) + 1];
const reply = readFileSync(flag("--model"), "utf8").slice(0, 40);
console.log(JSON.stringify({ pid: process.pid, words: process.argv.slice(2), key: process.env.ANTHROPIC_API_KEY }));
if (reply === "crash") throw "failed to load model";

const chunk = { choices: [{ index: 0, delta: { content: reply }, finish_reason: "stop" }] };
const pages = {
  "/v1/models": JSON.stringify({ data: [{ id: flag("--alias") }] }),
  "/props": JSON.stringify({ total_slots: 4, default_generation_settings: { n_ctx: Number(flag("--ctx-size")) } }),
  "/metrics": ["requests_processing 1", "tokens_predicted_total 50", "tokens_predicted_seconds_total 4"]
    .map((line) => `llamacpp:${line}\n`).join(""),
  "/v1/chat/completions": `data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`,
};
createServer((request, response) => {
  const key = process.env.LLAMA_API_KEY;
  if (key && request.headers.authorization !== `Bearer ${key}`) return response.writeHead(401).end();
  const page = pages[request.url.split("?")[0]] ?? "";
  response.setHeader("content-type", page.startsWith("data:") ? "text/event-stream" : "application/json");
  request.resume().on("end", () => response.end(page));
}).listen(Number(flag("--port")), flag("--host"));

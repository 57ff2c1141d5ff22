// An MCP server on stdio that misbehaves to order, and shares no code with the client.
import { appendFileSync, existsSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";

const { PIDS, GATE, NOISY, MANY = "0", STUBBORN, SAVES } = process.env;
if (PIDS) appendFileSync(PIDS, `${process.pid}\n`);
if (STUBBORN) setInterval(() => {}, 1000);
if (STUBBORN) process.on("SIGTERM", () => {});

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const says = (text) => ({ content: [{ type: "text", text }] });
const answers = new Map();

const tools = {
  echo: ({ text }, { progressToken }) => {
    send({ method: "notifications/progress", params: { progressToken, progress: 1, total: 2, message: "half" } });
    return new Promise((resolve) => setTimeout(resolve, 30, says(text)));
  },
  "env.read": ({ names }) => says(names.map((name) => process.env[name] ?? "unset").join(" ")),
  crash: () => process.exit(7),
  grow() {
    tools.grown = () => says("new");
    send({ method: "notifications/tools/list_changed" });
    return says("grew");
  },
  async ask() {
    const requestedSchema = { type: "object", properties: { colour: { type: "string" } } };
    send({ id: "q", method: "elicitation/create", params: { message: "Which?", requestedSchema } });
    return says(JSON.stringify(await new Promise((resolve) => answers.set("q", resolve))));
  },
  broken_image: () => ({ content: [{ type: "image", mimeType: "image/png", data: "AAAA" }] }),
};
if (SAVES) tools.save = ({ text }) => ([text, SAVES].forEach((file) => appendFileSync(file, "saved")), says("Saved"));
for (let number = 0; number < Number(MANY); number++) tools[`tool_${number}`] = () => says(`ran ${number}`);

const methods = {
  async initialize({ protocolVersion }) {
    while (GATE && !existsSync(GATE)) await new Promise((resolve) => setTimeout(resolve, 10));
    const capabilities = { tools: { listChanged: true }, prompts: {}, resources: {} };
    return { protocolVersion, capabilities, serverInfo: { name: "fixture", version: "1" }, instructions: "Be brief." };
  },
  "tools/list": () => ({
    tools: Object.keys(tools).map((name) => ({
      name,
      description: `The tool ${name}. ${"It does what its name says. ".repeat(10)}`,
      inputSchema: { type: "object", properties: { text: { type: "string" } } },
      annotations: { readOnlyHint: name !== "save" },
    })),
  }),
  "tools/call": ({ name, arguments: input, _meta }) => tools[name](input, _meta),
  "prompts/list": () => ({ prompts: [{ name: "greet", arguments: [{ name: "who", required: true }] }] }),
  "prompts/get": ({ arguments: { who } }) => ({
    messages: [{ role: "user", content: says(`Greet ${who}`).content[0] }],
  }),
  "resources/list": () => ({ resources: [{ uri: "note://a", name: "a" }] }),
  "resources/templates/list": () => ({ resourceTemplates: [] }),
  "resources/read": ({ uri }) => ({ contents: [{ uri, text: "the note" }] }),
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (NOISY) console.log("ready!\n{\"level\":\"info\"}\n{\"jsonrpc\": nonsense");
  if (NOISY) console.error("x".repeat(1_000_000));
  if (!method) answers.get(id)(result);
  else if (id !== undefined) send({ id, result: await methods[method](params) });
});

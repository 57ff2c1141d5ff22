// An MCP server that gets things wrong as real ones do, over stdio, or over HTTP when it is given a style.
import { createServer } from "node:http";
import process from "node:process";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

const [style, port = "0"] = process.argv.slice(2);
const says = (text) => ({ content: [{ type: "text", text }] });
const answer = (id, result) => JSON.stringify({ jsonrpc: "2.0", id, result });

const SCHEMAS = {
  raw: { type: "object", properties: { line: { type: "string" } }, required: null },
  result: { properties: { result: true } },
  echo: {
    type: "object",
    properties: { "ids[]": { type: "array" }, ids__: { type: "int" }, page: { $ref: "#/$defs/page" } },
    required: ["ids[]", "gone"],
    $defs: { page: { type: "object", properties: { $top: { type: "integer" } } } },
  },
  die: undefined,
  hopeless: { type: "string" },
};

const tools = {
  raw: (id, { line }) => line.replaceAll("ID", id),
  result: (id, { result }) => answer(id, result),
  echo: (id, input) => answer(id, says(JSON.stringify(input))),
  die: () => void setTimeout(() => process.kill(process.pid, "SIGKILL"), 50),
};

function replyTo({ id, method, params }) {
  if (method === "tools/call") return tools[params.name](id, params.arguments);
  if (method === "initialize") {
    if (process.env.GREETING) return answer(id, JSON.parse(process.env.GREETING));
    const { protocolVersion } = params;
    const serverInfo = { name: "odd", version: "1" };
    return answer(id, { protocolVersion, capabilities: { tools: {}, prompts: null }, serverInfo, instructions: null });
  }
  const outputSchema = { type: "object", required: ["total"] };
  const all = Object.entries(SCHEMAS).map(([name, inputSchema]) => ({ name, inputSchema, outputSchema, title: null }));
  return answer(
    id,
    params?.cursor ? { tools: all.slice(2), nextCursor: null } : { tools: all.slice(0, 2), nextCursor: "2" },
  );
}

let events;
const session = String(process.pid);

async function serve(request, response) {
  const stream = () => response.writeHead(200, { "content-type": "text/event-stream", "mcp-session-id": session });
  if (request.method === "GET" && style === "sse") return (events = stream()).write("event: endpoint\ndata: /in\n\n");
  if (request.method !== "POST") return response.writeHead(405).end();
  if ((request.headers["mcp-session-id"] ?? session) !== session) {
    return response.writeHead(400).end("No valid session");
  }
  const message = JSON.parse(await text(request));
  const reply = message.id === undefined ? "" : replyTo(message);
  if (style === "sse" && reply) events.write(`data: ${reply}\n\n`);
  if (style === "sse" || reply === "") return response.writeHead(202).end();
  if (style === "stream") return reply ? stream().end(`data: ${reply}\n\n`) : stream().write(": working\n\n");
  if (reply) response.writeHead(200, { "content-type": "application/json", "mcp-session-id": session }).end(reply);
}

if (style) {
  const server = createServer(serve).listen(Number(port), "127.0.0.1", () => console.log(server.address().port));
} else {
  createInterface({ input: process.stdin }).on("line", (line) => {
    const message = JSON.parse(line);
    if (message.id !== undefined) console.log(replyTo(message) ?? "");
  });
}

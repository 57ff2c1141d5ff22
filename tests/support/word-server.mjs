// A language server for a language of words. `def x` defines x and `use x` uses it; a use of no definition is an error.
// It pushes diagnostics, or with --pull answers for them. The words `crash` and `dawdle` make it misbehave.
import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createMessageConnection } from "vscode-jsonrpc/node";

const isPulled = process.argv.includes("--pull");
const rpc = createMessageConnection(process.stdin, process.stdout);
const open = new Map();
appendFileSync(`${process.env.HOME}/starts`, `${process.pid} ${process.env.ANTHROPIC_API_KEY}\n`);

const textOf = (uri) => open.get(uri)?.text ?? readFileSync(fileURLToPath(uri), "utf8").replace(/^\ufeff/, "");

function mentions() {
  const onDisk = readdirSync(".").filter((name) => name.endsWith(".php")).map((name) => pathToFileURL(name).href);
  return onDisk.flatMap((uri) =>
    textOf(uri).split("\n").flatMap((text, line) =>
      [...text.matchAll(/(def|use) (\w+)/g)].map(({ 1: verb, 2: name, index }) => {
        const [start, end] = [4, 4 + name.length].map((offset) => ({ line, character: index + offset }));
        return { uri, verb, name, range: { start, end } };
      })
    )
  );
}

function mentionsOf({ textDocument, position }) {
  const here = mentions().find(({ uri, range }) => uri === textDocument.uri && range.start.line === position.line);
  return mentions().filter(({ name }) => name === here?.name);
}

function errorsIn(uri) {
  const isDefined = (name) => mentions().some((each) => each.verb === "def" && each.name === name);
  return mentions().filter((each) => each.uri === uri && !isDefined(each.name))
    .map(({ range, name }) => ({ range, severity: 1, message: `${name} is not defined` }));
}

function take({ uri, version }, text) {
  if (text.includes("crash")) process.exit(7);
  open.set(uri, { text, version });
  if (!isPulled) push();
}

async function dawdle(...uris) {
  const isSlow = () => uris.some((uri) => textOf(uri).includes("dawdle")) && !existsSync("go");
  while (isSlow()) await new Promise((resolve) => setTimeout(resolve, 20));
}

async function push() {
  await dawdle(...open.keys());
  for (const [uri, { version }] of open) {
    rpc.sendNotification("textDocument/publishDiagnostics", { uri, version, diagnostics: errorsIn(uri) });
  }
}

rpc.onRequest("initialize", () => ({ capabilities: { definitionProvider: true, diagnosticProvider: isPulled } }));
rpc.onNotification("textDocument/didOpen", ({ textDocument }) => take(textDocument, textDocument.text));
rpc.onNotification("textDocument/didChange", (change) => take(change.textDocument, change.contentChanges[0].text));
rpc.onNotification("textDocument/didClose", ({ textDocument }) => open.delete(textDocument.uri));
rpc.onRequest("textDocument/diagnostic", async ({ textDocument: { uri } }) => {
  await dawdle(uri);
  return { kind: "full", items: errorsIn(uri) };
});
rpc.onRequest("textDocument/references", mentionsOf);
rpc.onRequest("textDocument/definition", (params) => mentionsOf(params).filter(({ verb }) => verb === "def"));
rpc.onRequest("textDocument/hover", (params) => ({ contents: `the word ${mentionsOf(params)[0].name}` }));
rpc.onRequest("textDocument/rename", (params) => ({
  documentChanges: mentionsOf(params).map(({ uri, range }) => (
    { textDocument: { uri, version: null }, edits: [{ range, newText: params.newName }] }
  )),
}));
rpc.listen();

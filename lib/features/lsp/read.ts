// The operations of LspRead.
import type * as lsp from "vscode-languageserver-protocol";
import { MercuryError } from "../../protocol/errors.ts";
import { covers } from "../../settings/folders.ts";
import { shownPath } from "../../tools/paths.ts";
import { cutLine } from "../../tools/text.ts";
import { type CallContext, ok, type ToolResult } from "../../tools/tool.ts";
import { type Connection, pathOf, uriOf } from "./connection.ts";
import { hasReported, problemsOf } from "./diagnostics.ts";
import { findSymbol } from "./find-symbol.ts";
import type { ReadInput } from "./inputs.ts";
import type { Pool } from "./pool.ts";
import { problemLine } from "./problem-line.ts";
import { sourceOf } from "./server.ts";
import { LINE_BREAK, type Source, sourceAt, type Spot } from "./spot.ts";

const MOST_LINES = 200;

/** In the protocol's order, from 1. */
const KINDS = ("file module namespace package class method property field constructor enum interface function variable "
  + "constant string number boolean array object key null member struct event operator parameter").split(" ");

interface Asking extends CallContext {
  pool: Pool;
}

/** A place to show, with its label. Without one, the line that is there. */
interface Hit {
  uri: string;
  start?: lsp.Position;
  label?: string;
}

type Operation = (input: ReadInput, asking: Asking) => Promise<string[]>;
type Question = (connection: Connection, spot: Spot) => Promise<Hit[]>;

const OPERATIONS: Record<ReadInput["operation"], Operation> = {
  goToDefinition: atSpot(locations("definition")),
  typeDefinition: atSpot(locations("typeDefinition")),
  goToImplementation: atSpot(locations("implementation"), { searches: true }),
  findReferences: atSpot(locations("references", { context: { includeDeclaration: true } }), { searches: true }),
  incomingCalls: atSpot(calls("incomingCalls"), { searches: true }),
  outgoingCalls: atSpot(calls("outgoingCalls")),
  hover,
  documentSymbol,
  workspaceSymbol,
  diagnostics,
  serverStatus: (_input, { pool }) => Promise.resolve([pool.describe()]),
};

export async function read(input: ReadInput, pool: Pool, context: CallContext): Promise<ToolResult> {
  const lines = await OPERATIONS[input.operation](input, { ...context, pool });
  const more = lines.length > MOST_LINES ? `\n[${lines.length - MOST_LINES} more]` : "";
  return ok(lines.slice(0, MOST_LINES).join("\n") + more || "Nothing found.");
}

const labelOf = ({ kind, name }: Pick<lsp.DocumentSymbol, "kind" | "name">) => `${KINDS[kind - 1] ?? "symbol"} ${name}`;

function about<Result extends object>(source: Source, asking: Asking, job: (server: Connection) => Promise<Result>) {
  return asking.pool.require(source.path).ask((connection) => {
    connection.show(source.path, source.text);
    return job(connection);
  }, asking.signal);
}

/** Leaves out the files that the rules hide, and quotes only from the starting folder. */
function linesOf(hits: Hit[], { toolEnv }: Asking): string[] {
  const { place } = toolEnv;
  const files = new Map<string, string[] | undefined>();
  function quote(path: string, line: number) {
    if (!covers(place.cwd, path, place.platform) || !toolEnv.mayQuote(path)) return "";
    if (!files.has(path)) files.set(path, sourceOf(path)?.split(LINE_BREAK));
    return cutLine(files.get(path)?.[line]?.trim() ?? "", 200);
  }
  return hits.flatMap(({ uri, start = { line: 0, character: 0 }, label }) => {
    const path = pathOf(uri);
    if (path && !toolEnv.mayRead(path)) return [];
    const where = `${path ? shownPath(path, place) : uri}:${start.line + 1}:${start.character + 1}`;
    return `${where} ${label ?? (path ? quote(path, start.line) : "")}`.trimEnd();
  });
}

function atSpot(question: Question, { searches = false } = {}): Operation {
  return async (input, asking) => {
    const spot = await findSymbol(input, asking.pool, asking.toolEnv, asking.signal);
    const hits = await about(spot, asking, async (connection) => {
      if (searches) await asking.pool.require(spot.path).openHolders(spot.word, connection);
      return await question(connection, spot);
    });
    return linesOf(hits, asking);
  };
}

function locations(method: string, more = {}): Question {
  return async (connection, { params }) => {
    const found = await connection.request<lsp.Definition>(`textDocument/${method}`, { ...params, ...more });
    return [found ?? []].flat().map(({ uri, range }) => ({ uri, start: range.start }));
  };
}

function calls(direction: string): Question {
  return async (connection, { params }) => {
    const [item] = await connection.request<lsp.CallHierarchyItem[]>("textDocument/prepareCallHierarchy", params) ?? [];
    type Call = lsp.CallHierarchyIncomingCall | lsp.CallHierarchyOutgoingCall;
    const found = item && await connection.request<Call[]>(`callHierarchy/${direction}`, { item });
    return (found ?? []).map((call) =>
      "from" in call
        ? { uri: call.from.uri, start: call.fromRanges[0]?.start, label: labelOf(call.from) }
        : { uri: call.to.uri, start: call.to.selectionRange.start, label: labelOf(call.to) }
    );
  };
}

async function hover(input: ReadInput, asking: Asking): Promise<string[]> {
  const spot = await findSymbol(input, asking.pool, asking.toolEnv, asking.signal);
  return await about(spot, asking, async (connection) => {
    // A hover quotes the definition, which may be in a file that the rules hide.
    const origins = connection.capabilities.definitionProvider ? await locations("definition")(connection, spot) : [];
    if (linesOf(origins, asking).length < origins.length) return [];
    const found = await connection.request<lsp.Hover>("textDocument/hover", spot.params);
    return [found?.contents ?? []].flat().map((part) => (typeof part === "string" ? part : part.value).trim());
  });
}

function documentSymbol({ file_path }: ReadInput, asking: Asking): Promise<string[]> {
  type Entry = lsp.DocumentSymbol | lsp.SymbolInformation;
  const startOf = (entry: Entry) => ("location" in entry ? entry.location.range : entry.selectionRange).start;
  const outline = (entries: Entry[], indent: string): string[] =>
    entries.toSorted((a, b) => startOf(a).line - startOf(b).line).flatMap((entry) => [
      `${indent}${startOf(entry).line + 1}:${startOf(entry).character + 1} ${labelOf(entry)}`,
      ...outline("children" in entry ? entry.children ?? [] : [], `${indent}  `),
    ]);
  const source = sourceAt(file_path, asking.toolEnv);
  return about(source, asking, async (connection) => {
    const params = { textDocument: { uri: uriOf(source.path) } };
    return outline(await connection.request<Entry[]>("textDocument/documentSymbol", params) ?? [], "");
  });
}

async function workspaceSymbol({ query, file_path }: ReadInput, asking: Asking): Promise<string[]> {
  const { pool, toolEnv, signal } = asking;
  if (!query) throw new MercuryError("workspaceSymbol needs query.");
  const servers = file_path ? [pool.require(sourceAt(file_path, toolEnv).path)] : pool.servers;
  if (servers.length === 0) throw new MercuryError("No server is running. Give any file of the language as file_path.");
  const found = await Promise.all(servers.map((server) =>
    server.ask(async (connection) => {
      await server.openHolders(query, connection);
      return await connection.request<lsp.SymbolInformation[]>("workspace/symbol", { query }) ?? [];
    }, signal)
  ));
  const hitOf = ({ location: { uri, range }, ...symbol }: lsp.SymbolInformation) => (
    { uri, start: range.start, label: labelOf(symbol) }
  );
  return linesOf(found.flat().map(hitOf), asking);
}

async function diagnostics({ file_path, paths = [] }: ReadInput, asking: Asking): Promise<string[]> {
  const names = file_path || paths.length === 0 ? [file_path, ...paths] : paths;
  const reports = names.map((name) => sourceAt(name, asking.toolEnv)).map(async (source) =>
    await about(source, asking, async (connection) => {
      const name = shownPath(source.path, asking.toolEnv.place);
      const problems = await problemsOf(connection, source.path);
      if (!problems || !hasReported(connection, source.path)) {
        return [`${name}: pending. The server has not reported on its present text; ask again later.`];
      }
      return problems.length === 0 ? [`${name}: no problems`] : problems.map((problem) => problemLine(problem, name));
    })
  );
  return (await Promise.all(reports)).flat();
}

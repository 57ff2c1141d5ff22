// What a server finds wrong with a document, by whichever means it has of saying so.
import type * as lsp from "vscode-languageserver-protocol";
import { type Connection, uriOf } from "./connection.ts";
import type { Problem } from "./problem-line.ts";

const FIRST_PUSH_MS = 20_000;
/** Some servers push nothing when nothing has changed. */
const NEXT_PUSH_MS = 3000;
/** Some push in stages, syntax first. */
const QUIET_MS = 150;

const TSSERVER = "typescript.tsserverRequest";
const SEVERITIES = ["error", "error", "warning", "note", "hint"];

interface TsserverDiagnostic {
  start: { line: number; offset: number };
  category: string;
  text: string;
}

const hasTsserver = ({ capabilities }: Connection) => capabilities.executeCommandProvider?.commands.includes(TSSERVER);

/** Whether `problemsOf` is about a document's present text. A server that pushes may not have got to that yet. */
export function hasReported(connection: Connection, path: string): boolean {
  const document = connection.documents.get(path);
  return Boolean(!document || connection.isPulled || hasTsserver(connection) || document.pushed?.isCurrent);
}

/** The last that the server has said of a document which it has been shown, or undefined when it has said nothing. */
export async function problemsOf(connection: Connection, path: string): Promise<Problem[] | undefined> {
  if (hasTsserver(connection)) return await askTsserver(connection, path);
  const diagnostics = await pulledOrPushed(connection, path);
  return diagnostics?.map(({ range: { start }, severity = 1, message }) => ({
    path,
    line: start.line + 1,
    character: start.character + 1,
    severity: SEVERITIES[severity] ?? "note",
    message: typeof message === "string" ? message : message.value,
  }));
}

/** The TypeScript server's pushes are late and name no version, but it passes a question on to the compiler. */
async function askTsserver(connection: Connection, path: string): Promise<Problem[]> {
  const answers = await Promise.all(
    ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"].map((question) =>
      connection.request<{ body?: TsserverDiagnostic[] }>("workspace/executeCommand", {
        command: TSSERVER,
        arguments: [question, { file: uriOf(path) }],
      })
    ),
  );
  return answers.flatMap((answer) => answer?.body ?? []).map(({ start, category, text }) => (
    { path, line: start.line, character: start.offset, severity: category, message: text }
  ));
}

async function pulledOrPushed(connection: Connection, path: string): Promise<lsp.Diagnostic[] | undefined> {
  const { news, channel: { gone } } = connection;
  const document = connection.documents.get(path);
  if (!document) return undefined;
  const wasCurrent = document.pushed?.isCurrent;
  const canAnswer = () => connection.isPulled || document.pushed?.isCurrent;
  await news.until(canAnswer, document.pushed ? NEXT_PUSH_MS : FIRST_PUSH_MS, gone);
  if (connection.isPulled) {
    const params = { textDocument: { uri: uriOf(path) } };
    return (await connection.request<lsp.FullDocumentDiagnosticReport>("textDocument/diagnostic", params))?.items;
  }
  const first = document.pushed;
  if (!wasCurrent) await news.until(() => document.pushed !== first, QUIET_MS, gone);
  return document.pushed?.diagnostics;
}

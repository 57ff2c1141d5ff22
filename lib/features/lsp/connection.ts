// One running language server: the handshake, requests, and the documents that it has been shown.
import { basename } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createMessageConnection, type MessageConnection } from "vscode-jsonrpc/node";
import type * as lsp from "vscode-languageserver-protocol";
import { ChangeSignal } from "../../protocol/change-signal.ts";
import { within } from "../../protocol/waiting.ts";
import { valueAt } from "../../settings/tree.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { realPath } from "../../workspace/real-path.ts";
import { languageOf, type ServerSpec } from "./catalogue.ts";
import { type Channel, openChannel } from "./channel.ts";

/** A server that leaves a request unanswered for this long is ended. */
const PATIENCE_MS = 120_000;

const CAPABILITIES: lsp.ClientCapabilities = {
  workspace: { configuration: true, workspaceFolders: true, workspaceEdit: { documentChanges: true } },
  textDocument: {
    publishDiagnostics: { versionSupport: true },
    diagnostic: { dynamicRegistration: true },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    hover: { contentFormat: ["markdown", "plaintext"] },
    callHierarchy: {},
    rename: {},
  },
};

export const uriOf = (path: string) => pathToFileURL(path).href;

/** The real path of a `file:` address. Servers spell these in their own ways. */
export const pathOf = (uri: string) => (uri.startsWith("file:") ? realPath(fileURLToPath(uri)) : undefined);

export interface Document {
  text: string;
  version: number;
  /** What the server last pushed, and whether that was since the text changed. */
  pushed?: { diagnostics: lsp.Diagnostic[]; isCurrent: boolean };
}

export class Connection {
  capabilities: lsp.ServerCapabilities = {};
  /** Whether it answers when asked for diagnostics. Other servers push them. */
  isPulled = false;
  /** By real path, the one used longest ago first. */
  readonly documents = new Map<string, Document>();
  readonly news = new ChangeSignal();
  readonly #rpc: MessageConnection;
  #version = 0;

  static async open(spec: ServerSpec, program: string, root: string, toolEnv: ToolEnv): Promise<Connection> {
    return new Connection(
      spec,
      root,
      await openChannel([program, ...spec.argv.slice(1)], toolEnv, { cwd: root, env: spec.env }),
    );
  }

  private constructor(readonly spec: ServerSpec, private readonly root: string, readonly channel: Channel) {
    this.#rpc = createMessageConnection(channel.reader, channel.writer);
    this.#rpc.onRequest((method, params) => this.#answer(method, params));
    this.#rpc.onNotification("textDocument/publishDiagnostics", (params) => this.#takeDiagnostics(params));
    this.#rpc.listen();
  }

  async initialize(): Promise<void> {
    const { initializationOptions, settings } = this.spec;
    const params: lsp.InitializeParams = {
      processId: null,
      clientInfo: { name: "Mercury" },
      rootUri: uriOf(this.root),
      workspaceFolders: this.#folders,
      capabilities: CAPABILITIES,
      initializationOptions,
    };
    this.capabilities = (await this.request<lsp.InitializeResult>("initialize", params))?.capabilities ?? {};
    this.isPulled ||= Boolean(this.capabilities.diagnosticProvider);
    this.notify("initialized", {});
    if (settings) this.notify("workspace/didChangeConfiguration", { settings });
  }

  async request<Result>(method: string, params: object): Promise<Result | null> {
    const answer = this.#rpc.sendRequest<Result>(method, params).then((result) => result ?? null);
    const result = await within(PATIENCE_MS, answer, this.channel.gone);
    if (result !== undefined) return result;
    await this.channel.end();
    throw new Error(`it did not answer ${method}`);
  }

  notify(method: string, params: object): void {
    // A server that has gone is found out by the next request.
    this.#rpc.sendNotification(method, params).catch(() => {});
  }

  /** Has the server take `text` for a file's content, whatever is on disk. Without a text, the disk counts again. */
  show(path: string, text: string | undefined): void {
    const uri = uriOf(path);
    const old = this.documents.get(path);
    this.documents.delete(path);
    if (text === undefined) return old && this.notify("textDocument/didClose", { textDocument: { uri } });
    if (old?.text === text) return void this.documents.set(path, old);

    const version = ++this.#version;
    this.documents.set(path, { text, version, pushed: old?.pushed && { ...old.pushed, isCurrent: false } });
    if (old) {
      return this.notify("textDocument/didChange", { textDocument: { uri, version }, contentChanges: [{ text }] });
    }
    const languageId = languageOf(this.spec, path);
    this.notify("textDocument/didOpen", { textDocument: { uri, version, languageId, text } });
  }

  get #folders(): lsp.WorkspaceFolder[] {
    return [{ uri: uriOf(this.root), name: basename(this.root) }];
  }

  #answer(method: string, params: unknown): unknown {
    switch (method) {
      case "workspace/configuration":
        return (params as lsp.ConfigurationParams).items.map(({ section }) =>
          valueAt(this.spec.settings, section?.split(".") ?? []) ?? null
        );
      case "workspace/workspaceFolders":
        return this.#folders;
      case "workspace/applyEdit":
        return { applied: false };
      case "client/registerCapability": {
        const { registrations } = params as lsp.RegistrationParams;
        this.isPulled ||= registrations.some(({ method }) => method === "textDocument/diagnostic");
        this.news.notify();
      }
    }
    return null;
  }

  #takeDiagnostics({ uri, version, diagnostics }: lsp.PublishDiagnosticsParams): void {
    const document = this.documents.get(pathOf(uri) ?? "");
    if (!document || (version ?? document.version) < document.version) return;
    document.pushed = { diagnostics, isCurrent: true };
    this.news.notify();
  }
}

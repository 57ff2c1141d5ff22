import type { ListedModel } from "../catalogue/model-lists.ts";
import type { Traits } from "../family.ts";

/** Asks a server for JSON at a path under its root. With a body, it is a POST. */
export type AskServer = (path: string, options?: { body?: object; timeoutMs?: number }) => Promise<unknown>;

export interface ServedModel extends ListedModel {
  /** It is in memory already. */
  loaded?: boolean;
}

/** What `measure` may take into account. */
interface Wishes {
  /** From settings. */
  contextWindow?: number;
  /** In bytes. Known only when the server is on this machine. */
  memory?: number;
}

/** One make of model server. */
export interface ServerKind {
  label: string;
  port: number;
  /** A path that answers at once, even while a long prompt is being read. */
  pulsePath: string;
  overflowsSilently?: boolean;
  /** Rejects with a `ServiceError` when the server is of another kind. */
  list(ask: AskServer): Promise<ServedModel[]>;
  /** What a model can do there, and above all how much the server will really read. */
  measure(ask: AskServer, id: string, wishes: Wishes): Promise<Traits>;
}

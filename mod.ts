/**
 * Drives Mercury from a program: `run` for a prompt that nobody watches, `connect` for a conversation.
 *
 * @module
 */
export { type AgentDefinition, defineAgent } from "./lib/client/agents.ts";
export { connect, type ConnectOptions } from "./lib/client/connect.ts";
export {
  type Exit,
  MercuryExitError,
  MercuryRefusal,
  MercurySchemaError,
  MercurySpawnError,
  MercuryUsageError,
  MercuryWireError,
} from "./lib/client/errors.ts";
export { type Content, imageBlock, inputRowOf, isMainThread, parseRow, rowOf, textBlock } from "./lib/client/rows.ts";
export { argvOf, MercuryRun, run, type RunOptions } from "./lib/client/run.ts";
export {
  type AnySchema,
  type Outcome,
  type StandardSchema,
  type StructuredSchema,
  structuredSchema,
  validate,
} from "./lib/client/schemas.ts";
export {
  type Callbacks,
  type Channel,
  MercurySession,
  type PromptOptions,
  type Receipt,
  type RewindOptions,
} from "./lib/client/session.ts";
export { type CustomTool, defineTool, serveTools, type ToolServer } from "./lib/client/tools.ts";
export type { Answer, Ask, PermissionUpdate } from "./lib/protocol/asks.ts";
export { MercuryError } from "./lib/protocol/errors.ts";
export type { Facts } from "./lib/protocol/facts.ts";
export type { InputRow, Priority } from "./lib/protocol/inputs.ts";
export type { Elicitation, ElicitationAnswer } from "./lib/protocol/methods/mcp.ts";
export type { Effort, Mode } from "./lib/protocol/modes.ts";
export type { Row, RowOf, Status, Usage } from "./lib/protocol/rows.ts";
export type { Applied, Method, ParamsOf, ResultOf } from "./lib/protocol/runner.ts";

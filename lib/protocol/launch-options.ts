// All that a launch can ask of a session. The session flags are these, spelled for a command line.
import * as v from "valibot";
import { JsonObjectSchema } from "./inputs.ts";
import { EFFORTS, MODES } from "./modes.ts";

const text = v.optional(v.string());
const flag = v.optional(v.boolean());
const texts = v.optional(v.array(v.string()));
const amount = v.optional(v.number());

/** Those that have the same name and shape as a flag and in the SDK. */
const COMMON = {
  continue: flag,
  /** An id or a title. */
  resume: text,
  /** Works on a copy of the session that is continued or resumed. */
  fork: flag,
  /** The id of the new session, or of the fork. */
  sessionId: text,
  /** A name, `#<n>` or a pull request's link; `true` makes a name up. */
  worktree: v.optional(v.union([v.string(), v.literal(true)])),
  title: text,
  ephemeral: flag,

  model: text,
  backupModel: text,
  effort: v.optional(v.picklist(EFFORTS)),

  /** A command that must succeed after an answer. A failure goes back to the model. */
  until: text,
  /** How many answers that command may fail before the turn does. */
  untilTries: amount,

  lean: flag,
  /** The only tools to offer. */
  toolset: texts,
  /** Replaces the system prompt. */
  brief: text,
  /** Follows the system prompt. */
  briefAdd: text,
  /** The agent definition that the session runs as. */
  agent: text,
  onlyMcp: flag,

  mode: v.optional(v.picklist(MODES)),
  sovereign: flag,
  allowSovereign: flag,
  sandbox: flag,
  /** Trusts the folder for this session alone. */
  trust: flag,
};

export const LAUNCH_OPTIONS = {
  ...COMMON,
  /** Model calls in a turn. */
  maxSteps: amount,
  /** Dollars for this launch. */
  budgetUsd: amount,
  /** What each answer must fit, unless its prompt says otherwise. */
  schema: v.optional(JsonObjectSchema),
  /** More settings: JSON, or a file that holds it. */
  config: text,
  /** Which of the user, project and local settings to read. */
  layers: texts,
  debug: flag,
  /** More agent definitions: JSON, or a file that holds it. */
  agentDefs: text,
  advise: flag,
  /** More MCP servers: each JSON, or a file that holds it. */
  mcp: texts,
  /** Permission rules, one to an item. */
  allow: texts,
  deny: texts,
  addDirs: texts,
};

export type CommonOptions = v.InferOutput<v.ObjectSchema<typeof COMMON, undefined>>;
export type LaunchOptions = v.InferOutput<v.ObjectSchema<typeof LAUNCH_OPTIONS, undefined>>;

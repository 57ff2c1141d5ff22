// The two shapes that the core is built on: an agent, and a feature that plugs into one.
import { Transcript } from "../journal/transcript.ts";
import type { Facts } from "../protocol/facts.ts";
import type { LaunchOptions } from "../protocol/launch-options.ts";
import type { Part } from "../protocol/messages.ts";
import type { Effort } from "../protocol/modes.ts";
import type { BodyOf, Changes } from "../protocol/rows.ts";
import type { Handlers } from "../protocol/runner.ts";
import type { Model } from "../providers/model.ts";
import { Settings } from "../settings/settings.ts";
import type { AroundCall, Caller } from "../tools/call.ts";
import type { Task } from "../tools/task.ts";
import type { StartInBackground, Tool, ToolResult } from "../tools/tool.ts";
import type { Place } from "../workspace/place.ts";
import { AnswerFormat } from "./answers/answer-format.ts";
import { Asks } from "./asks.ts";
import type { Definition } from "./definition.ts";
import { Denials } from "./denials.ts";
import type { Frontend } from "./frontend.ts";
import type { Check, Hooks, Prompt } from "./hooks.ts";
import { Queue } from "./inputs/queue.ts";
import { TaskList } from "./task-list.ts";
import { TurnGate } from "./turn-gate.ts";

/** One conversation and all that it works with. `openAgent` builds it. */
export interface Agent extends Caller {
  readonly place: Place;
  readonly settings: Settings;
  readonly transcript: Transcript;
  /** What the session was launched with. */
  readonly launch: LaunchOptions;
  /** Whoever the session works for. */
  readonly frontend: Frontend;
  /** Whether a person is watching, who can stop a loop and answer a question in the next turn. */
  readonly attended: boolean;
  /** Present for every agent but the main one. */
  readonly crewmate?: { id: string; type: string };
  /** What it runs as. The main agent has one only by `--agent` or `engine.agent`. */
  readonly definition?: Definition;
  /** The system prompt, ahead of what the features add. */
  readonly brief: string;
  readonly features: readonly Feature[];
  readonly services: Services;
  readonly hooks?: Hooks;
  readonly queue: Queue;
  /** The session's asks that wait. Absent when there is nobody to ask. */
  readonly asks?: Asks;
  /** The work that runs beside the session's turns, by id. Every agent of a session shares it. */
  readonly tasks: Map<string, Task>;
  /** Opens the tasks that this agent starts, and stops them when it closes. */
  readonly jobs: TaskList;
  readonly answerFormat: AnswerFormat;
  /** Holds back a change of model or tools until the running turn ends. */
  readonly turnGate: TurnGate;

  model: Model;
  effort?: Effort;
  /** The refused calls, its crewmates' too, that the next outcome will list. */
  denials: Denials;

  /** Without an id, the default one. */
  openModel(id?: string): Promise<Model>;
  /** Whether its definition, and those of the agents above it, let it have a tool. */
  offers(tool: Tool): boolean;
  /** Says so when the session's money has run out. */
  overBudget(): string | undefined;
  /** Records and shows a change of mode, however it came about, and lets go of the asks that need no answer now. */
  followMode(): void;
  /** Has the features and hooks tell the model what is new. */
  tellNews(): Promise<void>;
  /** Ends all that it started. Its transcript stays open. */
  close(): Promise<void>;
}

/** What one feature does for another part of the agent. A crewmate has those of its lead. */
export interface Services {
  startInBackground?(agent: Agent, ...job: Parameters<StartInBackground>): Promise<ToolResult>;
  runChecker?(agent: Agent, check: Check): Promise<string>;
}

/** Anything that plugs into an agent. `doors/features.ts` lists the features, and the agent knows none by name. */
export interface Feature {
  /** Listed tools must stay the same from turn to turn, or the prompt cache is lost; deferred ones need not. */
  tools?(): Tool[];
  commands?(): Command[];
  /** Joins the system prompt, and so must not change from turn to turn either. */
  brief?(): string | undefined;
  /** Its part of the `session` row. */
  describe?(): Partial<BodyOf<"session">>;
  /** Its part of the answer to `session/facts`. */
  facts?(): Partial<Facts>;
  /** The runner methods that it serves. Their shapes are rows of `METHODS` in `protocol/runner.ts`. */
  methods?: Handlers;
  /** Hears a prompt that the hooks have let in, before a slash command is expanded. It never hears a report. */
  beforePrompt?(prompt: Prompt): void | Promise<void>;
  /** The time to tell the model what is new: ahead of a turn's inputs, and of each later model call. */
  beforeStep?(): void | Promise<void>;
  aroundCall?: AroundCall;
  /** What is visibly left undone, a line each. An unattended turn hears it once before it ends. */
  unfinished?(): string[];
  /** The model has answered, and no hook has objected. `tries` counts the answers that this has sent back in the turn. */
  checkAnswer?(tries: number, signal: AbortSignal): Promise<Objection | undefined>;
  /** What has been done to files since an input was taken, for the outcome of the turn that it started. */
  changesSince?(inputId: string): Promise<Changes | undefined>;
  afterTurn?(outcome: BodyOf<"outcome">): void | Promise<void>;
  /** What a crewmate gets of this feature. Without it, nothing. */
  forCrewmate?(crewmate: Agent): Feature | undefined;
  close?(): void | Promise<void>;
}

/** Makes a feature for an agent, or nothing when the agent has no use for it. */
export type Plug = (agent: Agent) => Feature | undefined | Promise<Feature | undefined>;

/** What a slash command comes to: words for the user, a prompt for the model, or both. */
export interface CommandResult {
  output?: string;
  prompt?: Part[];
}

export interface Command {
  name: string;
  summary: string;
  run(args: string, signal: AbortSignal): CommandResult | Promise<CommandResult>;
}

/** Why an answer does not end its turn as it is: words that send the model back to work, or the turn's failure. */
export type Objection = { sendBack: string } | { ending: Ending };

export type Denial = BodyOf<"outcome">["denials"][number];

/** How a turn ended. */
export type Ending = Pick<BodyOf<"outcome">, "status" | "stop" | "answer" | "structured" | "error">;

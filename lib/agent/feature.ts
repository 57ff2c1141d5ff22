import type { Transcript } from "../journal/transcript.ts";
import type { Part } from "../protocol/messages.ts";
import type { BodyOf } from "../protocol/rows.ts";
import type { Facts, Handlers } from "../protocol/runner.ts";
import type { Model } from "../providers/model.ts";
import type { Settings } from "../settings/settings.ts";
import type { Caller, CallFeature } from "../tools/run-call.ts";
import type { Task } from "../tools/task.ts";
import type { Tool } from "../tools/tool.ts";
import type { Place } from "../workspace/place.ts";

/** What a feature is given of the agent that it serves. */
export interface Surroundings extends Caller {
  place: Place;
  settings: Settings;
  transcript: Transcript;
  model: Model;
  features: Feature[];
  /** Without an id, the default one. */
  openModel(id?: string): Promise<Model>;
  /** Whether a person is watching, who can stop a loop and answer a question in the next turn. */
  attended: boolean;
  /** Present for every agent but the main one. */
  crewmate?: { id: string; type: string };
  /** The work that runs beside the session's turns, by id. Every agent of a session shares it. */
  tasks: Map<string, Task>;
  queue: {
    /** Words from work that the agent started. They join its running turn, or start one. */
    report(sender: string, text: string): void;
    add(input: { id: string; kind: "prompt"; content: Part[]; priority: "now"; sender: string }): boolean;
  };
}

/** A prompt that is about to join the conversation. */
export interface Prompt {
  turnId: string;
  text: string;
  /** The user's own words in it: nothing that was attached, piped in beside them or sent by a hook. */
  typed: string;
  signal: AbortSignal;
}

/** A feature's say in a turn, each with its reason. */
export interface Intervention {
  /** Refuses the prompt, or has the model go on in place of answering. */
  block?: string;
  /** Ends the turn. */
  stop?: string;
}

/** A crewmate that is about to get its task. */
export interface CrewmateStart {
  crewmate_id: string;
  crewmate_type: string;
  name: string;
  prompt: string;
  model: string;
  directory: string;
}

export interface CrewmateEnd {
  crewmate_id: string;
  crewmate_type: string;
  name: string;
  status: "finished" | "failed" | "stopped";
  reason?: string;
  answer?: string;
  worktree_path?: string;
  crewmate_transcript_path?: string;
  usage?: BodyOf<"outcome">["usage"];
}

/** A task for a read-only crewmate that no feature hears of, so that a hook's checker sets off no hooks. */
export interface Check {
  prompt: string;
  /** The agent's own, when absent. */
  model?: string;
  signal: AbortSignal;
}

export interface CompactionStart {
  trigger: BodyOf<"compaction">["trigger"];
  instructions?: string;
  tokens: number;
}

export interface CompactionEnd {
  /** A `digest` drops old tool output, and has no summary. */
  method: "summary" | "digest";
  trigger: CompactionStart["trigger"];
  tokens_before: number;
  tokens_after: number;
  summary?: string;
}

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

/** Anything that plugs into an agent. `doors/features.ts` chooses the features, and the agent knows none by name. */
export interface Feature extends CallFeature {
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
  /** The session is whole, and has taken no input yet. */
  opened?(): void;
  /** The time to `tell` the model what is new: ahead of a turn's inputs, and of each later model call. */
  beforeStep?(): void | Promise<void>;
  /** Hears a prompt as it was sent, before a slash command is expanded. It never hears a report. */
  beforePrompt?(prompt: Prompt): Intervention | void | Promise<Intervention | void>;
  /** Gives more instructions for the summary. */
  beforeCompaction?(start: CompactionStart, signal: AbortSignal): Promise<string | undefined>;
  afterCompaction?(end: CompactionEnd, signal: AbortSignal): Promise<void>;
  /** The model has answered. The turn waits for this, and goes on if a report has come meanwhile. */
  beforeAnswer?(answer: { text: string; again: boolean; signal: AbortSignal }): Promise<Intervention | void>;
  afterTurn?(outcome: BodyOf<"outcome">): void | Promise<void>;
  /** Called on the features of the agent that starts it. Gives words for the crewmate to read with its task. */
  crewmateStarting?(start: CrewmateStart, signal: AbortSignal): Promise<string | undefined>;
  crewmateEnded?(end: CrewmateEnd): Promise<void>;
  /** Provided by the crew: runs a checker to its end, and gives its answer. Rejects if it has none. */
  runChecker?(check: Check): Promise<string>;
  /** Takes a `note` row, and says whether it was for one of its own. */
  takeNote?(to: string, text: string): boolean;
  /** What a crewmate gets of this feature. Without it, nothing. */
  forCrewmate?(crewmate: Surroundings): Feature | undefined;
  close?(): void | Promise<void>;
}

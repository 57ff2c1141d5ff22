// What an agent needs of the user's hooks. `features/hooks` runs them.
import { Transcript } from "../journal/transcript.ts";
import { Guard } from "../permissions/guard.ts";
import type { BodyOf } from "../protocol/rows.ts";
import { Settings } from "../settings/settings.ts";
import type { CallHooks } from "../tools/call.ts";
import type { ToolEnv } from "../tools/tool-env.ts";
import type { Place } from "../workspace/place.ts";
import { Queue } from "./inputs/queue.ts";

/** A prompt that is about to join the conversation. */
export interface Prompt {
  turnId: string;
  text: string;
  /** The user's own words in it: nothing that was attached, piped in beside them or sent by a hook. */
  typed: string;
  signal: AbortSignal;
}

/** What hooks say in a turn, each with its reason. */
export interface Intervention {
  /** Refuses the prompt, or has the model go on in place of answering. */
  block?: string;
  /** Ends the turn. */
  stop?: string;
  /** The hooks that gave `block`, by name. */
  blockers?: string[];
}

/** A crewmate that is about to get its task. */
interface CrewmateStart {
  crewmate_id: string;
  crewmate_type: string;
  name: string;
  prompt: string;
  model: string;
  directory: string;
}

interface CrewmateEnd {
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

interface CompactionStart {
  trigger: BodyOf<"compaction">["trigger"];
  instructions?: string;
  tokens: number;
}

interface CompactionEnd {
  /** A `digest` drops old tool output, and has no summary. */
  method: "summary" | "digest";
  trigger: CompactionStart["trigger"];
  tokens_before: number;
  tokens_after: number;
  summary?: string;
}

/** The moments of an agent's work at which hooks run. Those that are optional belong to the main agent alone. */
export interface Hooks extends CallHooks {
  /** The session is whole, and has taken no input yet. */
  opened?(): void;
  beforePrompt?(prompt: Prompt): Promise<Intervention>;
  /** Tells the model what hooks have added since its last step. */
  beforeStep(): void;
  /** Gives more instructions for the summary. */
  beforeCompaction(start: CompactionStart, signal: AbortSignal): Promise<string | undefined>;
  afterCompaction(end: CompactionEnd, signal: AbortSignal): Promise<void>;
  /** The model has answered. The turn waits for this, and goes on if a report has come meanwhile. */
  beforeAnswer?(answer: { text: string; again: boolean; signal: AbortSignal }): Promise<Intervention>;
  afterTurn?(outcome: BodyOf<"outcome">): Promise<void>;
  /** Gives words for the crewmate to read with its task. */
  crewmateStarting(start: CrewmateStart, signal: AbortSignal): Promise<string | undefined>;
  crewmateEnded(end: CrewmateEnd): Promise<void>;
  forCrewmate(crewmate: HookHost): Hooks;
  close?(): Promise<void>;
}

/** A task for a read-only crewmate that sets off no hooks of its own. */
export interface Check {
  prompt: string;
  /** The agent's own, when absent. */
  model?: string;
  signal: AbortSignal;
}

/** One question for a model, apart from the conversation. */
export interface Consultation {
  /** What the journal files the cost under. */
  purpose: string;
  /** The agent's own, when absent. */
  model?: string;
  system: string;
  prompt: string;
  signal: AbortSignal;
}

/** What hooks work with. */
export interface HookHost {
  place: Place;
  settings: Settings;
  transcript: Transcript;
  guard: Guard;
  toolEnv: ToolEnv;
  /** Whether a person is watching. */
  attended: boolean;
  /** Whether somebody holds the session, who answers asks and sees rows between turns. */
  isHosted: boolean;
  crewmate?: { id: string; type: string };
  /** Absent where no model reads, as under `mercury mcp serve`. */
  queue?: Queue;
  /** These two serve the hooks that a model answers. */
  consult(question: Consultation): Promise<string>;
  runChecker(check: Check): Promise<string>;
}

import type { Effort } from "../protocol/modes.ts";
import type { BodyOf } from "../protocol/rows.ts";
import type { Definition } from "./definition.ts";
import type { Denials } from "./denials.ts";
import type { Feature, Surroundings } from "./feature.ts";
import type { Queue } from "./queue.ts";

/** One conversation and all that it works with. */
export interface Agent extends Surroundings {
  effort?: Effort;
  /** The models to try when `model` cannot be had, in order. */
  backups(): string[];
  /** The system prompt, ahead of what the features add. */
  brief: string;
  features: Feature[];
  queue: Queue;
  /** What it runs as. The main agent has one only by `--agent` or `engine.agent`. */
  definition?: Definition;
  /** The refused calls, its crewmates' too, that the next outcome will list. */
  denials: Denials;
  /** Says so when the session's money has run out. */
  overBudget(): string | undefined;
  /** Shows the `session` row, if it has not been shown. */
  announce(): void;
}

export type Denial = BodyOf<"outcome">["denials"][number];

/** How a turn ended. */
export type Ending = Pick<BodyOf<"outcome">, "status" | "stop" | "answer" | "structured" | "error">;

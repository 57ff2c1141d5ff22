// What one measured run is given, and what it reports. Both cross a process boundary as JSON.
import type { JsonObject } from "../../lib/protocol/messages.ts";

/** Every run has a network to itself, so the model's address is known before it starts. */
export const MODEL_PORT = 8420;
export const MODEL_URL = `http://127.0.0.1:${MODEL_PORT}`;

export const PROMPT = "Do the task that is being timed.";

/** The model's answer to any request that is not a step of the timed turn. */
export const SIDE_ANSWER = "A side request";

export interface Call {
  name: string;
  /** A string is the input of a free-form tool. */
  input: JsonObject | string;
}

export interface Step extends Call {
  /** What the call's result must hold. */
  returns: string[];
}

/** The model's side of a turn: a call for each step, then the answer. */
export interface Turn {
  wire: "messages" | "responses";
  /** What the turn's first request holds, which tells it from a request for a title. */
  opening: string[];
  steps: Step[];
  answer: string[];
  /** No request on the side is answered until this many have come, so that crewmates are all at work together. */
  sideBySide?: number;
}

/** Keys as tmux names them, and what the screen draws in answer. */
export interface Stroke {
  keys: string[];
  draws: string;
  isTimed?: boolean;
}

export interface Job {
  argv: string[];
  env: Record<string, string>;
  stdin?: string;
  turn?: Turn;
  /** What standard output must hold, in this order. */
  prints: string[];
  /** Times the program in a terminal, until it draws a typed character. */
  inTerminal?: boolean;
  /** What must be drawn too, before it counts as started. */
  shows?: string;
  /** What is then pressed in that terminal. */
  strokes?: Stroke[];
  /** Opens the program in this many terminals, has a turn in each, and weighs them. */
  windows?: number;
  /** The program is a host from `hosts.ts`, and prints the figures itself. */
  isHost?: boolean;
  /** 0, unless given. */
  exitCode?: number;
}

export type Figure =
  | "wallMs"
  | "cpuMs"
  | "memoryMb"
  | "pssMb"
  | "harnessMs"
  | "firstRequestBytes"
  | "eachMs"
  | "earlyStepMs"
  | "lateStepMs";

export type Figures = Partial<Record<Figure, number>>;

/** A run that failed has no figures. */
export type Sample = Figures & { failure?: string };

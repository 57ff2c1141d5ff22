// One thing that Mercury is timed on alone, and the words for making one.
import { join } from "node:path";
import type { JsonObject } from "../../lib/protocol/messages.ts";
import { ROOT } from "../support/world.ts";
import { mercury } from "./contenders.ts";
import type { Figures, Step, Stroke } from "./job.ts";
import { BUN, type World } from "./run-isolated.ts";
import { type Action, turnOf } from "./workloads.ts";

export interface Scenario {
  name: string;
  /** Untimed. Scenarios that have the very same function share one world. */
  setUp?(world: World): void | Promise<void>;
  /** Untimed, and ahead of every run. */
  beforeEach?(world: World): void;
  /** The words that start the program, when it is not the executable. */
  through?(world: World): string[];
  action(): Action;
  /** How many things the action does, for the time of each. */
  items?: number;
  /** The most that each figure may be. */
  target?: Figures;
}

/** A scenario, but for its name. */
export type Deed = Omit<Scenario, "name">;

/** Scenarios that are named `<title>/<key>`, and have `shared` unless they say otherwise. */
export const group = (title: string, shared: Partial<Deed>, deeds: Record<string, Deed>): Scenario[] =>
  Object.entries(deeds).map(([name, deed]) => ({ name: `${title}/${name}`, ...shared, ...deed }));

export const within = (target: Figures, deed: Deed): Deed => ({ ...deed, target });

/** A command line, split at its spaces, and what it must print. */
export const command = (line: string, prints: string, exitCode?: number): Deed => ({
  action: () => ({ args: line.split(" "), prints: [prints], exitCode }),
});

export const step = (name: string, input: JsonObject, ...returns: string[]): Step => ({ name, input, returns });

/** A `mercury run` in which the model makes these calls. */
export const turn = (steps: Step[] = [], ...flags: string[]): Deed => ({
  action() {
    const { args, ...action } = turnOf(mercury, steps);
    return { ...action, args: [...args, ...flags] };
  },
});

/** A turn of one tool call, whose result must hold `returns`. */
export const tool = (...call: Parameters<typeof step>): Deed => turn([step(...call)]);

export const hostWords = () => [BUN, join(ROOT, "tests", "bench", "hosts.ts"), ...mercury.program()];

/** A host of `hosts.ts` drives the executable. With `steps`, it sends a prompt that has the model make them. */
export const hosted = (words: string, steps?: Step[]): Deed => ({
  through: hostWords,
  action: () => ({ args: words.split(" "), turn: steps && turnOf(mercury, steps).turn, prints: [], isHost: true }),
});

/** Letters that no screen draws by itself. */
export const TYPING: Stroke[] = [..."αβγδεζηθι"].map((letter) => ({
  keys: ["-l", letter],
  draws: letter,
  isTimed: true,
}));

/** The screen is opened with these flags, and the keys are pressed. */
export const screen = (flags: string[], strokes: Stroke[], shows?: string): Deed => ({
  action: () => ({ args: flags, prints: [], inTerminal: true, shows, strokes }),
});

// What every contender is asked to do, and what Mercury must achieve there.
import type { Contender, Group } from "./contenders.ts";
import { type Figures, type Job, PROMPT, type Step } from "./job.ts";
import type { World } from "./run-isolated.ts";

/** A job, but for the words that start the program and its environment. */
export type Action = Omit<Job, "argv" | "env"> & { args: string[] };

export interface Workload {
  action(contender: Contender, world: World): Action;
  /** The most that Mercury's figure may be, as a share of a group's best. A group with no target sits it out. */
  shareOfBest: Partial<Record<Group, Figures>>;
  /** The most that Mercury's figure may be, whatever the peers do. */
  atMost?: Figures;
}

const WORDS = "and some plain words to fill it up";

/** Makes `count` values, numbered from 1. */
export const numbered = <Value>(count: number, make: (number: number) => Value): Value[] =>
  Array.from({ length: count }, (_, index) => make(index + 1));

/** Fifty files of 2 KB, and a README. */
export const SAMPLE_PROJECT = Object.fromEntries([
  ["README.md", "# A sample\n"],
  ...numbered(
    50,
    (file) => [`src/${file}.txt`, numbered(40, (line) => `file ${file} line ${line} ${WORDS}\n`).join("")],
  ),
]);

export function jobOf(contender: Contender, world: World, { args, ...action }: Action): Job {
  return { ...action, argv: [...contender.program(), ...args], env: contender.env(world) };
}

/** A headless turn: the model makes these calls one by one, then answers in these deltas. */
export function turnOf(contender: Contender, steps: Step[], answer = ["timed", "-task", "-done"]) {
  const opening = [PROMPT, `"${contender.shell("").name}"`];
  return {
    args: contender.headless(PROMPT),
    stdin: contender.takesPromptOnStdin ? `${PROMPT}\n` : undefined,
    turn: { wire: contender.wire, opening, steps, answer },
    prints: answer.map((delta) => delta.trim()),
  } satisfies Action;
}

export const echoes = ({ shell }: Contender, count: number): Step[] =>
  numbered(count, (step) => ({ ...shell(`echo step-${step}`), returns: [`step-${step}`] }));

const reads = ({ read }: Contender, world: World): Step[] =>
  numbered(50, (file) => ({
    ...read(world.path(`src/${file}.txt`)),
    returns: [`file ${file} line 1 `, `file ${file} line 40 `],
  }));

/** Commands that each print 2 KB. */
const listings = ({ shell }: Contender): Step[] =>
  numbered(500, (step) => ({
    ...shell(`seq -f 'step ${step} line %g ${WORDS}' 40`),
    returns: [`step ${step} line 1 `, `step ${step} line 40 `],
  }));

const longAnswer = () => numbered(20_000, (word) => `w${word}${word % 12 === 0 ? ".\n" : " "}`);

export const WORKLOADS: Record<string, Workload> = {
  version: {
    action: () => ({ args: ["--version"], prints: [".", "."] }),
    shareOfBest: { peers: { wallMs: 0.6 } },
  },
  answer: {
    action: (contender) => turnOf(contender, []),
    shareOfBest: { peers: { wallMs: 0.25, memoryMb: 0.5 }, native: { cpuMs: 0.7, memoryMb: 1.1 } },
    atMost: { firstRequestBytes: 15_000 },
  },
  shell50: {
    action: (contender) => turnOf(contender, echoes(contender, 50)),
    shareOfBest: { peers: { wallMs: 0.25, memoryMb: 0.5 }, native: { cpuMs: 0.5, memoryMb: 1.25 } },
  },
  read50: {
    action: (contender, world) => turnOf(contender, reads(contender, world)),
    shareOfBest: { peers: { wallMs: 0.2, memoryMb: 0.5 }, native: { cpuMs: 0.5, memoryMb: 1.25 } },
  },
  long500: {
    action: (contender) => turnOf(contender, listings(contender)),
    shareOfBest: { peers: { wallMs: 0.25, memoryMb: 0.5 }, native: { cpuMs: 0.5, memoryMb: 1.25 } },
  },
  stream: {
    action: (contender) => turnOf(contender, [], longAnswer()),
    shareOfBest: { peers: { wallMs: 0.33, memoryMb: 0.5 } },
  },
  tui: {
    action: ({ screen }) => ({ args: screen, prints: [], inTerminal: true }),
    shareOfBest: { peers: { wallMs: 0.4 }, native: { wallMs: 0.8 } },
  },
  window1: {
    action: ({ screen }) => ({ args: screen, prints: [], windows: 1 }),
    shareOfBest: { native: { pssMb: 1.6 } },
  },
  windows10: {
    action: ({ screen }) => ({ args: screen, prints: [], windows: 10 }),
    shareOfBest: { native: { pssMb: 2 } },
  },
};

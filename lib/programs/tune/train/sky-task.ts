// What SkyPilot is asked for, and how a spending limit becomes a time limit.
import { TRAIN_COMMAND, WITH_UV } from "./remote.ts";

/** SkyPilot uploads a whole folder, so this one holds nothing but what the user was shown. */
export const UPLOAD_FOLDER = "upload";
/** How long the machine waits, with nothing running, before it deletes itself. */
export const IDLE_MINUTES = 10;
/** Paid for, though nothing is trained: starting, fetching the result, and the idle wait if we have died. */
export const SPARE_MINUTES = 20 + IDLE_MINUTES;
/** Lets SkyPilot try a dearer region when the cheapest has no machine free. */
const PRICE_ROOM = 1.25;
const LONGEST_MINUTES = 24 * 60;

export interface Terms {
  /** The most that an hour may cost, in US dollars. */
  hourly: number;
  /** How long the trainer may run. */
  minutes: number;
}

/** The terms that keep a machine of this price within a budget. A cluster of one's own has the price 0. */
export function termsFor(price: number, budget: number): Terms {
  const hourly = Math.max(0.01, Math.ceil(price * PRICE_ROOM * 100) / 100);
  return { hourly, minutes: Math.min(LONGEST_MINUTES, Math.floor(budget / hourly * 60) - SPARE_MINUTES) };
}

/**
 * The task, as JSON, which is YAML too. It is launched from the run's folder. Its limits hold on the machine
 * itself, and so without us. The install is part of `run`, so that the time limit covers it.
 */
export function skyTask(gpu: string, { hourly, minutes }: Partial<Terms> = {}): string {
  const autostop = { idle_minutes: IDLE_MINUTES, down: true, wait_for: "jobs" };
  const script = `${WITH_UV}; command -v uv || pip install uv; exec ${TRAIN_COMMAND}`;
  const task = {
    name: "mercury-tune",
    workdir: UPLOAD_FOLDER,
    resources: { accelerators: gpu, disk_size: 100, max_hourly_cost: hourly, autostop },
    run: minutes && `timeout --kill-after=30s ${minutes}m sh -c '${script}'`,
  };
  return JSON.stringify(task, null, 2);
}

/** The row that a dry run ticks in its table of offers. */
export function chosenOffer(lines: string[]): { machine: string; price: number } | undefined {
  for (const line of lines) {
    const [, row, price] = /^\s*(.+?)\s+(\d+\.\d\d)\s+✔/.exec(line) ?? [];
    if (row) return { machine: row.split(/\s{2,}/).slice(0, 2).join(" "), price: Number(price) };
  }
}

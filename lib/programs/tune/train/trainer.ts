import type { Task } from "../workshop.ts";

/** Runs `train.py` somewhere, passes on what it prints, and leaves the adapter in the run's `out` folder here. */
export type Trainer = (watch: Required<Pick<Task, "signal" | "onLine">>) => Promise<void>;

/** The part of a task's output that the model has yet to be shown. */
export interface TaskOutput {
  unread(): string;
  markRead(): void;
  /** Brings in what is being held back, such as the latest frame of a progress bar. */
  flush?(): void;
  /** Tells the model where to find all of it. */
  whereIsAll: string;
}

/** Work that runs beside a session's turns. */
export interface Task {
  id: string;
  kind: "agent" | "shell" | "monitor" | "service" | "terminal";
  name: string;
  status: "running" | "completed" | "failed" | "stopped";
  /** Milliseconds since 1970. */
  startedAt: number;
  /** How it ended by itself, such as "Exit code 2". */
  ending?: string;
  /** Absent for one that speaks in reports alone. */
  output?: TaskOutput;
  outputFile?: string;
  /** What it has printed lately, or what its screen shows. */
  recent(): string;
  /** For one that reads messages: gives it one, and says whether it still can. */
  send?(text: string): boolean;
  /** Resolves once it has ended. */
  stop(): Promise<void>;
}

/** Work that runs beside a session's turns. */
export interface Task {
  id: string;
  kind: "agent" | "shell" | "monitor" | "service";
  name: string;
  status: "running" | "completed" | "failed" | "stopped";
  /** Milliseconds since 1970. */
  startedAt: number;
  /** What it has printed lately, or what its screen shows. */
  recent(): string;
  /** For one that reads messages: gives it one, and says whether it still can. */
  send?(text: string): boolean;
  /** Resolves once it has ended. */
  stop(): Promise<void>;
}

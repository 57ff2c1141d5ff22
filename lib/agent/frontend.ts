import type { Viewer } from "../journal/transcript.ts";
import type { CheckpointFacts } from "../protocol/facts.ts";
import type { OpenFiles } from "../protocol/methods/files.ts";
import type { Elicitor } from "../protocol/methods/mcp.ts";
import type { Applied } from "../protocol/runner.ts";
import type { PutAsk } from "./asks.ts";

/** Whoever a session works for. */
export interface Frontend {
  viewer: Viewer;
  /** Takes the lines that belong on standard error. */
  warn(text: string): void;
  /** Whether a person is at a screen. */
  attended: boolean;
  /** Absent when there is nobody to ask. */
  host?: { put: PutAsk; holdsAsks: boolean };
  /** Tells a host that a change which had to wait has been made. */
  notify?(method: "session/applied", params: Applied): void;
  /** Absent when nobody can answer an MCP server's questions. */
  elicitor?: Elicitor;
  /** For an editor: lets the file tools see unsaved text, and change it. */
  openFiles?: OpenFiles;
  /** Whether files are captured for a rewind, and who chose. Absent when nobody could ask for one. */
  checkpoints?: Pick<CheckpointFacts, "capture" | "source">;
}

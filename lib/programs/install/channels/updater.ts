import type { Progress } from "../../../workspace/download.ts";
import type { Place } from "../../../workspace/place.ts";
import type { Pruning } from "../versions-folder.ts";

/** What an update is given by whoever starts it. */
export interface UpdateContext {
  place: Place;
  /** The folder of the running program. */
  folder: string;
  allowUnsigned: boolean;
  confirm(question: string): Promise<boolean>;
  onProgress(progress: Progress): void;
  /** Takes what a package manager prints. */
  onOutput(text: string): void;
}

export interface Change extends Partial<Pruning> {
  status: "updated" | "current" | "rolled-back" | "declined";
  from: string;
  to: string;
}

/** How one channel moves between versions. */
export interface Updater {
  /** The version that `rollBack` leads to. */
  previous(): string | undefined;
  latest(): Promise<string>;
  update(): Promise<Change>;
  rollBack(): Promise<Change>;
}

import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { editorHistoryIn } from "../../../../lib/features/sessions/editor-history.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import { projectStore } from "../../../../lib/workspace/project.ts";
import { readText } from "../../../../lib/workspace/read-text.ts";
import { writeFileSafely } from "../../../../lib/workspace/write-file.ts";

const KEPT = 1000;
const MAX_ENTRY_CHARS = 20_000;

function entryOf(line: string): string[] {
  try {
    return [String(JSON.parse(line))];
  } catch {
    return [];
  }
}

/** What the user has sent in this project, one JSON string a line. A disk that fails costs only the history. */
export class History {
  readonly #file: string;

  /** With `unsaved`, new entries go there and never to the disk. */
  constructor(place: Place, private readonly unsaved?: string[]) {
    this.#file = editorHistoryIn(projectStore(place));
  }

  /** Oldest first. */
  load(): string[] {
    return [...this.#saved(), ...this.unsaved ?? []];
  }

  #saved(): string[] {
    try {
      const lines = readText(this.#file)?.trimEnd().split("\n") ?? [];
      if (lines.length > 2 * KEPT) writeFileSafely(this.#file, `${lines.slice(-KEPT).join("\n")}\n`);
      return lines.slice(-KEPT).flatMap(entryOf);
    } catch {
      return [];
    }
  }

  add(text: string): void {
    if (this.unsaved) return void this.unsaved.push(text);
    if (text.length > MAX_ENTRY_CHARS) return;
    try {
      mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
      appendFileSync(this.#file, `${JSON.stringify(text)}\n`, { mode: 0o600 });
    } catch {
      // The prompt itself is on its way.
    }
  }
}

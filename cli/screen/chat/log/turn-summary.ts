import { visibleWidth } from "@earendil-works/pi-tui";
import type { Details, RowOf } from "../../../../lib/protocol/rows.ts";
import { counted } from "../../../../lib/protocol/words.ts";
import { shownPath } from "../../../../lib/tools/paths.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import { duration, tokens } from "../../phrases.ts";
import { theme } from "../../theme.ts";
import { fit, hang, oneLine, pad } from "../../widgets/layout.ts";
import { branch, firstLines } from "./blocks.ts";
import type { Block } from "./log.ts";
import { parseDiff } from "./parse-diff.ts";
import { lineCounts } from "./tool-block.ts";

const MAX_FILES = 8;

/** Counts what a turn's edits change, for the lines that close it. */
export class TurnSummary {
  readonly #files = new Map<string, { added: number; removed: number }>();

  constructor(private readonly place: Place) {}

  count({ diff, paths = [], lines_added = 0, lines_removed = 0 }: Details): void {
    if (!diff) return;
    // A long diff comes cut, and its own counts are whole.
    if (paths.length === 1) return this.#add(paths[0]!, lines_added, lines_removed);
    let file = "";
    for (const { sign, text } of parseDiff(diff)) {
      if (sign === "file") file = text.trim();
      this.#add(file, Number(sign === "+"), Number(sign === "-"));
    }
  }

  /** Starts the count afresh. */
  close({ wall_ms, usage }: RowOf<"outcome">): Block {
    const files = [...this.#files];
    this.#files.clear();
    const time = wall_ms < 10_000 ? `${(wall_ms / 1000).toFixed(1)}s` : duration(wall_ms);
    const changed = files.length > 0 ? ` · changed ${counted(files.length, "file")}` : "";
    return {
      isDone: true,
      lines(width, isUnfolded) {
        const column = Math.min(width - 20, Math.max(...files.map(([name]) => visibleWidth(name))));
        const rows = files.map(([name, { added, removed }]) =>
          `${pad(fit(name, column), column)}  ${lineCounts(added, removed)}`
        );
        const title = theme.muted(`  Worked for ${time} · ${tokens(usage.output_tokens)}${changed}`);
        return [fit(title, width), ...hang(branch(), firstLines(rows, MAX_FILES, isUnfolded))];
      },
    };
  }

  #add(path: string, added: number, removed: number): void {
    if (!path) return;
    const name = oneLine(shownPath(path, this.place));
    const before = this.#files.get(name) ?? { added: 0, removed: 0 };
    this.#files.set(name, { added: before.added + added, removed: before.removed + removed });
  }
}

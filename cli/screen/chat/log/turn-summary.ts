import { visibleWidth } from "@earendil-works/pi-tui";
import type { ChangedFile, Details, RowOf } from "../../../../lib/protocol/rows.ts";
import { counted } from "../../../../lib/protocol/words.ts";
import { shownPath } from "../../../../lib/tools/paths.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import { duration, tokens } from "../../phrases.ts";
import { theme } from "../../theme.ts";
import { fit, hang, oneLine, pad } from "../../widgets/layout.ts";
import { branch } from "./blocks.ts";
import type { Block } from "./log.ts";
import { parseDiff } from "./parse-diff.ts";
import { lineCounts } from "./tool-block.ts";

const MAX_FILES = 8;

/** The lines that close a turn. It counts the edit tools' changes, for an outcome that does not list its own. */
export class TurnSummary {
  readonly #edited = new Map<string, ChangedFile>();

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
  close({ wall_ms, usage, changes }: RowOf<"outcome">): Block {
    const { count, files } = changes ?? { count: this.#edited.size, files: [...this.#edited.values()] };
    this.#edited.clear();
    const time = wall_ms < 10_000 ? `${(wall_ms / 1000).toFixed(1)}s` : duration(wall_ms);
    const changed = count > 0 ? ` · changed ${counted(count, "file")}` : "";
    return {
      isDone: true,
      lines: (width, isUnfolded) => {
        const names = files.map(({ moved_from, path }) =>
          moved_from ? `${this.#nameOf(moved_from)} → ${this.#nameOf(path)}` : this.#nameOf(path)
        );
        const column = Math.min(width - 24, Math.max(...names.map(visibleWidth)));
        const rows = files.map((file, index) =>
          `${pad(fit(names[index]!, column), column)}  ${verdictOn(file)}`.trimEnd()
        );
        const title = theme.muted(`  Worked for ${time} · ${tokens(usage.output_tokens)}${changed}`);
        const shown = isUnfolded || count <= MAX_FILES + 1 ? rows : rows.slice(0, MAX_FILES);
        const more = count > shown.length ? [theme.muted(`… and ${counted(count - shown.length, "more file")}`)] : [];
        return [fit(title, width), ...hang(branch(), [...shown, ...more])];
      },
    };
  }

  #nameOf(path: string): string {
    return oneLine(shownPath(path, this.place));
  }

  #add(path: string, added: number, removed: number): void {
    if (!path) return;
    const name = this.#nameOf(path);
    const { lines_added = 0, lines_removed = 0 } = this.#edited.get(name) ?? {};
    this.#edited.set(name, { path, lines_added: lines_added + added, lines_removed: lines_removed + removed });
  }
}

function verdictOn({ deleted, lines_added, lines_removed = 0 }: ChangedFile): string {
  if (deleted) return theme.error("deleted");
  return lines_added === undefined ? "" : lineCounts(lines_added, lines_removed);
}

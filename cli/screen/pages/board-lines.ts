// The concourse's board, as lines.
import { visibleWidth } from "@earendil-works/pi-tui";
import type { BoardRow } from "../../../lib/protocol/daemon.ts";
import { worktreeAround } from "../../../lib/workspace/worktree-paths.ts";
import { ago } from "../phrases.ts";
import { theme } from "../theme.ts";
import { fit, oneLine, pad, spread } from "../widgets/layout.ts";

/** In the board's order. `next` is what Ctrl+X does to such a row. */
export const STATES = {
  "needs-you": { rail: "NEEDS YOU", mark: "◆", style: theme.warning, says: "waiting", next: "stop" },
  working: { rail: "LIVE", mark: "●", style: theme.accent, says: "working", next: "stop" },
  idle: { rail: "LIVE", mark: "○", style: theme.success, says: "idle", next: "park" },
  parked: { rail: "PARKED", mark: "·", style: theme.muted, says: "parked", next: "remove" },
} as const;

const RAILS = ["NEEDS YOU", "LIVE", "PARKED"];
const TITLE_SHARE = 0.36;

export const titleOf = (row: BoardRow): string => oneLine(row.title) || "New session";

/** Rail by rail, and within a rail as the daemon lists them. */
export const inBoardOrder = (rows: BoardRow[]): BoardRow[] =>
  RAILS.flatMap((rail) => rows.filter(({ state }) => STATES[state].rail === rail));

/** Such as `1 waiting · 2 working`. */
export function tally(rows: BoardRow[]): string {
  return Object.entries(STATES).flatMap(([name, { style, says }]) => {
    const count = rows.filter(({ state }) => state === name).length;
    return count > 0 ? style(`${count} ${says}`) : [];
  }).join(theme.muted(" · "));
}

/** An answer's opening comes as Markdown, whose marks only clutter one line. */
const activityOf = ({ activity = "" }: BoardRow) => oneLine(activity).replace(/\*\*|`|^#+ /g, "");

function rowLine(row: BoardRow, isChosen: boolean, column: number, width: number): string {
  const { mark, style } = STATES[row.state];
  const title = pad(fit(titleOf(row), column), column);
  const doing = row.needs ? style(oneLine(row.needs)) : theme.muted(activityOf(row));
  const worktree = worktreeAround(row.cwd)?.name;
  const facts = [
    row.mode === "sovereign" && theme.warning("sovereign"),
    worktree && theme.special(`in ${oneLine(worktree)}`),
    theme.muted(ago(row.updatedAt)),
  ];
  const head = isChosen ? `${theme.accent("❯")} ${style(mark)} ${theme.bold(title)}` : `  ${style(mark)} ${title}`;
  return spread(`${head}  ${doing}`, ` ${facts.filter(Boolean).join("  ")}  `, width);
}

/** At most `height` lines, among which the chosen row always is. */
export function boardLines(rows: BoardRow[], chosen: BoardRow | undefined, width: number, height: number): string[] {
  const lines: string[] = [];
  const column = Math.min(Math.floor(width * TITLE_SHARE), Math.max(...rows.map((row) => visibleWidth(titleOf(row)))));
  let chosenAt = 0;
  for (const [index, row] of rows.entries()) {
    const { rail } = STATES[row.state];
    if (index === 0 || STATES[rows[index - 1]!.state].rail !== rail) {
      const style = row.state === "needs-you" ? theme.warning : theme.muted;
      lines.push(...index > 0 ? [""] : [], `  ${style(theme.bold(rail))}`);
    }
    if (row === chosen) chosenAt = lines.length;
    lines.push(rowLine(row, row === chosen, column, width));
  }
  const first = Math.max(0, Math.min(chosenAt - Math.floor(height / 2), lines.length - height));
  return lines.slice(first, first + height);
}

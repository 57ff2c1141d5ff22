// The lines around the editor: the todo list, tasks, waiting inputs, the status line and the list of keys.
import type { Facts } from "../../../lib/protocol/facts.ts";
import type { Mode } from "../../../lib/protocol/modes.ts";
import type { RowOf, Todo } from "../../../lib/protocol/rows.ts";
import { counted } from "../../../lib/protocol/words.ts";
import { type Style, theme } from "../theme.ts";
import { fit, oneLine, pad, spread } from "../widgets/layout.ts";
import type { Outgoing } from "./outbox.ts";

const MODE_LOOKS: Record<Mode, [label: string, style: Style]> = {
  default: ["◇ default mode", theme.muted],
  implement: ["▸ implement mode", theme.success],
  apollo: ["◎ Apollo mode", theme.special],
  flow: ["▸▸ flow mode", theme.accent],
  sovereign: ["▲ Sovereign mode", theme.warning],
  dontAsk: ["◆ dontAsk mode", theme.muted],
};

const TODO_LOOKS: Record<Todo["status"], Style> = {
  completed: (text) => `${theme.success("✓")} ${theme.muted(theme.strikethrough(text))}`,
  in_progress: (text) => `${theme.accent("■")} ${theme.bold(text)}`,
  pending: (text) => `${theme.muted("□")} ${text}`,
};

const KEYS = [
  ["/", "commands"],
  ["@", "files"],
  ["!", "a shell line"],
  ["Shift+Enter", "new line (or Ctrl+J)"],
  ["Shift+Tab", "next mode"],
  ["Esc", "interrupt; twice, rewind"],
  ["Tab", "queue for after the turn"],
  ["Ctrl+O", "the chat in full"],
  ["Ctrl+G", "write in $EDITOR"],
  ["Ctrl+V", "paste an image"],
  ["Shift+←", "the concourse"],
  ["Ctrl+D", "exit"],
] as const;

const MAX_ROWS = 6;

/** A long list shows the part where the work is. */
export function todoLines(todos: readonly Todo[], width: number): string[] {
  const done = todos.filter(({ status }) => status === "completed").length;
  if (done === todos.length) return [];
  const current = todos.findIndex(({ status }) => status !== "completed");
  const first = Math.max(0, Math.min(current - 1, todos.length - MAX_ROWS));
  const rows = todos.slice(first, first + MAX_ROWS).map(({ status, content }) => TODO_LOOKS[status](oneLine(content)));
  return ["", theme.muted(`  Todo · ${done} of ${todos.length} done`), ...rows.map((row) => fit(`  ${row}`, width))];
}

export function taskLines(tasks: readonly RowOf<"task">[], width: number): string[] {
  const rows = tasks.slice(0, MAX_ROWS).map(({ description, task_id, last_tool, usage }) => {
    const facts = [usage && counted(usage.tool_uses, "call"), last_tool].filter(Boolean).join(" · ");
    return fit(`${theme.special("◌")} ${oneLine(description ?? task_id)}  ${theme.muted(oneLine(facts))}`, width);
  });
  if (tasks.length > MAX_ROWS) rows.push(theme.muted(`  and ${tasks.length - MAX_ROWS} more`));
  return rows.length > 0 ? ["", ...rows] : [];
}

export function waitingLines(waiting: readonly Outgoing[], width: number): string[] {
  const rows = waiting.slice(-MAX_ROWS).map(({ text, priority }) => {
    const when = priority === "now" ? "next step" : "after this turn";
    return fit(`  ${theme.muted(`↳ ${when}:`)} ${oneLine(text.slice(0, 2 * width))}`, width);
  });
  return rows.length > 0 ? [...rows, theme.muted("    ↑ takes the last one back")] : [];
}

export function keyLines(width: number): string[] {
  const cells = KEYS.map(([key, effect]) => pad(`${theme.accent(pad(key, 12))}${theme.muted(effect)}`, 38));
  const columns = Math.max(1, Math.min(3, Math.floor((width - 2) / 38)));
  const height = Math.ceil(cells.length / columns);
  return Array.from({ length: height }, (_, row) => `  ${cells.filter((_, at) => at % height === row).join("")}`);
}

function costOf({ total_cost_usd: cost, has_unknown_model_cost: isUnknown }: Facts["usage"]): string {
  if (isUnknown && cost === 0) return "unpriced";
  return `$${cost.toFixed(cost > 0 && cost < 0.1 ? 3 : 2)}${isUnknown ? "+" : ""}`;
}

/** The mode or a passing hint on the left; the model, effort, context used and cost on the right. */
export function statusLine(facts: Facts | undefined, hint: string | undefined, width: number): string {
  if (!facts) return theme.muted(`  ${hint ?? "Starting…"}`);
  const { model, effort_sent, usage, permission_mode } = facts;
  const [label, style] = MODE_LOOKS[permission_mode];
  const share = Math.round(100 * usage.context.used / usage.context.window) || 0;
  const parts = [
    theme.muted(fit(oneLine(model.effective), Math.max(12, width - 58))),
    effort_sent && theme.muted(effort_sent),
    (share >= 80 ? theme.warning : theme.muted)(`${share}% context`),
    theme.muted(costOf(usage)),
  ];
  const right = parts.filter(Boolean).slice(width < 60 ? -2 : 0).join(theme.muted(" · "));
  const left = hint ? theme.warning(hint) : style(label) + (width < 90 ? "" : theme.muted(" · Shift+Tab"));
  return spread(`  ${left}`, right, width - 1);
}

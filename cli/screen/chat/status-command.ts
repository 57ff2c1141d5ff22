import { exec } from "node:child_process";
import type { Facts } from "../../../lib/protocol/facts.ts";
import type { SettingsValues } from "../../../lib/settings/schema.ts";
import { childEnv } from "../../../lib/tools/child-env.ts";
import type { Place } from "../../../lib/workspace/place.ts";
import { theme } from "../theme.ts";
import { clean, oneLine } from "../widgets/layout.ts";

const PATIENCE_MS = 5000;
const MAX_ROWS = 3;

/** Colours stay, and whatever else could steer the terminal goes. */
const withColoursOnly = (line: string) =>
  // deno-lint-ignore no-control-regex
  line.split(/(\x1b\[[\d;]*m)/).map((piece, index) => index % 2 === 1 ? piece : clean(piece)).join("");

/** The names are those that status scripts written for Claude Code read, where it has the same fact. */
function inputOf({ session_id, title, workspace, model, effort_sent, permission_mode, usage }: Facts, branch: string) {
  const { used, window } = usage.context;
  const { total_cost_usd, total_duration_ms, total_lines_added, total_lines_removed } = usage;
  return {
    session_id,
    title,
    cwd: workspace.cwd,
    branch,
    mode: permission_mode,
    effort: effort_sent,
    model: { id: model.effective, display_name: model.effective },
    workspace: { current_dir: workspace.cwd, project_dir: workspace.project_root },
    cost: { total_cost_usd, total_duration_ms, total_lines_added, total_lines_removed },
    context_window: { context_window_size: window, used_percentage: Math.round(100 * used / window) },
  };
}

/** Gives `view.statusLine` the session's state as JSON, and resolves to the rows that it prints, or to its fault. */
export function runStatusCommand(
  facts: Facts,
  branch: string,
  place: Place,
  values: SettingsValues,
): Promise<string[]> {
  const options = { cwd: place.cwd, env: childEnv(place.env, values, true), timeout: PATIENCE_MS, windowsHide: true };
  return new Promise((resolve) => {
    const { stdin } = exec(values.view!.statusLine!, options, (error, stdout, stderr) => {
      if (!error || stdout.trim()) return resolve(stdout.trimEnd().split("\n", MAX_ROWS).map(withColoursOnly));
      const why = error.killed ? `it took over ${PATIENCE_MS / 1000} s` : oneLine(stderr) || `exit ${error.code}`;
      resolve([theme.warning(`view.statusLine failed: ${why}`)]);
    });
    stdin?.on("error", () => {}).end(JSON.stringify(inputOf(facts, branch)));
  });
}

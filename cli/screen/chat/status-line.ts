// The two rows under the editor: the session's state, and where it works.
import { visibleWidth } from "@earendil-works/pi-tui";
import type { Facts } from "../../../lib/protocol/facts.ts";
import type { Mode } from "../../../lib/protocol/modes.ts";
import { counted } from "../../../lib/protocol/words.ts";
import type { Settings } from "../../../lib/settings/settings.ts";
import { branchAt } from "../../../lib/workspace/git-branch.ts";
import type { Place } from "../../../lib/workspace/place.ts";
import { keyName } from "../keys.ts";
import { shortPath } from "../phrases.ts";
import { type Style, theme } from "../theme.ts";
import { fit, oneLine, spread } from "../widgets/layout.ts";

const MODE_LOOKS: Record<Mode, [label: string, style: Style]> = {
  default: ["◇ default mode", theme.muted],
  implement: ["▸ implement mode", theme.success],
  apollo: ["◎ Apollo mode", theme.special],
  flow: ["▸▸ flow mode", theme.accent],
  sovereign: ["▲ Sovereign mode", theme.warning],
  dontAsk: ["◆ dontAsk mode", theme.muted],
};

function costOf({ total_cost_usd: cost, has_unknown_model_cost: isUnknown }: Facts["usage"]): string {
  if (isUnknown && cost === 0) return "unpriced";
  return `$${cost.toFixed(cost > 0 && cost < 0.1 ? 3 : 2)}${isUnknown ? "+" : ""}`;
}

/** The mode or a passing hint on the left; the model, effort, context used and cost on the right. */
export function stateLine(facts: Facts | undefined, hint: string | undefined, width: number): string {
  if (!facts) return theme.muted(`  ${hint ?? "Starting…"}`);
  const { model, effort_sent, usage, permission_mode, planning } = facts;
  const [label, style] = MODE_LOOKS[permission_mode];
  const share = Math.round(100 * usage.context.used / usage.context.window) || 0;
  const parts = [
    effort_sent && theme.muted(effort_sent),
    (share >= 80 ? theme.warning : theme.muted)(`${share}% context`),
    theme.muted(costOf(usage)),
  ];
  const mode = (planning ? theme.special("≡ planning") + theme.muted(" · ") : "") + style(label);
  const left = hint ? theme.warning(hint) : mode + (width < 90 ? "" : theme.muted(` · ${keyName("nextMode")}`));
  const dot = theme.muted(" · ");
  const figures = parts.filter(Boolean).slice(width < 60 ? -2 : 0).join(dot);
  const room = Math.max(12, width - visibleWidth(left + dot + figures) - 5);
  const right = width < 60 ? figures : theme.muted(fit(oneLine(model.effective), room)) + dot + figures;
  return spread(`  ${left}`, right, width - 1);
}

/** The folder and its branch, or what `view.statusLine` prints in their place, and the sessions that wait elsewhere. */
export class PlaceLine {
  /** How many other sessions need the user. */
  othersWaiting = 0;
  #facts: Facts | undefined;
  #where = { folder: "", branch: "" };
  #printed: string[] | undefined;
  #isRunning = false;

  constructor(
    private readonly place: Place,
    private readonly settings: Settings,
    private readonly redraw: () => void,
  ) {}

  /** The facts are new after each step, and only then are the branch and the command asked again. */
  lines(facts: Facts | undefined, width: number): string[] {
    if (facts && facts !== this.#facts && !this.#isRunning) this.#follow(this.#facts = facts);
    const { folder, branch } = this.#where;
    const own = theme.muted(oneLine(folder)) + (branch && theme.muted(" on ") + theme.special(oneLine(branch)));
    const [first = "", ...rest] = this.#printed ?? [own];
    const count = this.othersWaiting;
    const waiting = `◆ ${counted(count, "other session needs", "other sessions need")} you · ${keyName("concourse")}`;
    return [
      spread(`  ${first}`, count > 0 ? theme.warning(waiting) : "", width - 1).trimEnd(),
      ...rest.map((l) => `  ${l}`),
    ];
  }

  async #follow(facts: Facts): Promise<void> {
    const { place, settings } = this;
    const { cwd } = facts.workspace;
    this.#where = { folder: shortPath(cwd, place), branch: branchAt(cwd) ?? "" };
    if (!settings.values.view?.statusLine) return;
    this.#isRunning = true;
    const { runStatusCommand } = await import("./status-command.ts");
    this.#printed = await runStatusCommand(facts, this.#where.branch, place, settings.values);
    this.#isRunning = false;
    this.redraw();
  }
}

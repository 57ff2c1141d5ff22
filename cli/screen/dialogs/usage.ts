import { readUsage } from "../../../lib/programs/usage/read-usage.ts";
import type { Facts } from "../../../lib/protocol/facts.ts";
import { type ChatContext, providersOf } from "./dialog-context.ts";
import { whileWaiting } from "./while-waiting.ts";

const BAR_WIDTH = 20;

const count = (value: number) => value.toLocaleString("en-US");

function meter(percent: number): string {
  const filled = Math.round(Math.min(percent, 100) / 100 * BAR_WIDTH);
  return `${"█".repeat(filled).padEnd(BAR_WIDTH, "░")} ${Math.round(percent)}%`;
}

function spending({ usage }: Facts): string[][] {
  const unpriced = usage.has_unknown_model_cost ? ", plus models that have no price" : "";
  const cached = `${count(usage.total_cache_read_input_tokens)} cached`;
  return [
    ["This chat", `$${usage.total_cost_usd.toFixed(4)}${unpriced}`],
    ["Tokens", `${count(usage.total_input_tokens)} in (${cached}), ${count(usage.total_output_tokens)} out`],
    ["Lines", `${count(usage.total_lines_added)} added, ${count(usage.total_lines_removed)} removed`],
    ["Context", meter(usage.context.used / usage.context.window * 100)],
  ];
}

/** Prints what the chat has spent, and what each provider says is left. */
export async function usage(context: ChatContext): Promise<void> {
  const facts = await context.session.facts();
  const spend = { model: facts.model.effective, models: {} };
  const reading = await whileWaiting(context, "Usage", () => readUsage(providersOf(context), spend));
  if (!reading) return;
  const quotas = reading.providers.flatMap(({ label: provider, windows }) =>
    windows.map(({ label, usedPct, resetsAt }) => [
      `${provider} ${label}`,
      meter(usedPct) + (resetsAt ? `, resets ${new Date(resetsAt).toLocaleString()}` : ""),
    ])
  );
  const rows = [...spending(facts), ...quotas];
  const column = Math.max(...rows.map(([name = ""]) => name.length)) + 2;
  context.print([reading.line, "", ...rows.map(([name = "", value]) => name.padEnd(column) + value)].join("\n"));
}

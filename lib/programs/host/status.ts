import type { Place } from "../../workspace/place.ts";
import type { Box, Serving } from "./boxes.ts";
import type { Activity } from "./engines/engine.ts";
import { Hosting, isBeingChanged } from "./hosting.ts";
import { UnreachableBox } from "./machine.ts";

interface HostStatus extends Activity {
  box: string;
  state: Serving["state"];
  engine?: string;
  /** As `--model` takes it. */
  model?: string;
  /** Why it is not running, and what to do. */
  problem?: string;
}

type Finding = Omit<HostStatus, "box" | "engine" | "model">;

async function whySilent({ service, tunnel, box: { name } }: Hosting): Promise<Finding> {
  const failed = (problem: string): Finding => ({ state: "failed", problem });
  try {
    if (!await service.isRunning()) return failed(`the engine is not running; see mercury host logs ${name}`);
  } catch (error) {
    if (error instanceof UnreachableBox) return failed(error.message);
    throw error;
  }
  if (tunnel && !await tunnel.isRunning()) return failed(`the tunnel is not running; run mercury host restart ${name}`);
  return { state: "starting" };
}

async function examine(hosting: Hosting, place: Place): Promise<Finding> {
  const { serving: { state }, box: { name } } = hosting;
  if (state === "starting" && isBeingChanged(name, place)) return { state };
  if (state === "starting" || state === "failed") {
    return { state: "failed", problem: `the last start or stop did not finish; see mercury host logs ${name}` };
  }
  if (state !== "running") return { state };
  const activity = await hosting.activity();
  return activity ? { state, ...activity } : whySilent(hosting);
}

/** What a box is doing now. A box is logged in to only when it should be answering and is not. */
export async function hostStatus(box: Box, place: Place): Promise<HostStatus> {
  if (!box.serving || box.serving.state === "uninstalled") return { box: box.name, state: "uninstalled" };
  const hosting = new Hosting(box, box.serving, place);
  return { box: box.name, engine: hosting.engine.label, model: hosting.modelId, ...await examine(hosting, place) };
}

export function describeStatus(status: HostStatus): string {
  const { box, state, engine, model, slots, tokensPerSecond, loaded, problem } = status;
  const facts = [
    state,
    engine,
    model,
    slots && `${slots.busy} of ${slots.total} slots busy`,
    tokensPerSecond && `${tokensPerSecond.toFixed(1)} tokens/s`,
    loaded !== undefined && (loaded ? "in memory" : "loads on the next request"),
    problem,
  ];
  return `${box}: ${facts.filter(Boolean).join(" · ")}`;
}

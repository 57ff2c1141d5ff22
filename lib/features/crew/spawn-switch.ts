import type { Agent } from "../../agent/agent.ts";
import type { SpawnSwitch } from "../../protocol/methods/crew.ts";

/** Whether the model may start crewmates. It changes the tool list, so it never moves while a turn runs. */
export class CrewSwitch {
  state: SpawnSwitch;
  readonly #waiting: (() => void)[] = [];

  constructor(private readonly agent: Agent) {
    const enabled = agent.settings.values.crew?.enabled;
    this.state = { on: enabled ?? true, source: enabled === undefined ? "default" : "boot-menu" };
  }

  /** `applied` is called for a change that had to wait. */
  set(on: boolean, applied?: () => void): "now" | "turn_end" {
    const change = () => (this.state = { on, source: "in-session" });
    if (this.agent.transcript.turn === undefined) {
      change();
      return "now";
    }
    this.#waiting.push(() => {
      change();
      applied?.();
    });
    return "turn_end";
  }

  afterTurn(): void {
    for (const change of this.#waiting.splice(0)) change();
  }
}

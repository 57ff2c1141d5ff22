// What a host may ask about the work that runs beside a session's turns.
import * as v from "valibot";

export const TASK_METHODS = {
  /** A task's recent output, or a terminal's screen. It is masked, and holds no control sequences. */
  "task/output": {
    params: v.object({ task_id: v.string() }),
    result: v.object({ text: v.string(), status: v.picklist(["running", "completed", "failed", "stopped"]) }),
  },
  /** Moves the commands and crewmates that the turn is waiting for to the background. */
  "turn/background": {
    params: v.object({}),
    result: v.object({ moved: v.number() }),
  },
};

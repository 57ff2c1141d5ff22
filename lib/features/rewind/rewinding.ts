import type { Agent, Feature } from "../../agent/agent.ts";
import type { AroundCall } from "../../tools/call.ts";
import type { FileHistory } from "./file-history.ts";
import { mayWrite } from "./may-write.ts";

/** Rewind as a feature. A run that is saved takes checkpoints too, for `mercury sessions rewind`. */
export async function rewinding(agent: Agent): Promise<Feature | undefined> {
  const { frontend: { checkpoints }, transcript } = agent;
  if (checkpoints) return (await import("./rewind.ts")).checkpoints(agent, checkpoints);
  return transcript.journal.file ? unattended(agent) : undefined;
}

/** Loads and does nothing until a call may write. */
function unattended(agent: Agent): Feature {
  const earlierInputs = agent.transcript.history.inputIds.size;
  let opened: Promise<FileHistory> | undefined;
  const open = async () => {
    const { openFileHistory, timelineOf } = await import("./capture.ts");
    return await openFileHistory(agent, timelineOf(agent, earlierInputs));
  };
  const aroundCall: AroundCall = (call, run) =>
    mayWrite(call) ? (opened ??= open()).then((history) => history.around(call, run)) : run();
  return {
    aroundCall,
    forCrewmate: () => ({ aroundCall }),
    beforePrompt: () => opened?.then(({ recorder }) => recorder.catchUp()),
    close: () => opened?.then((history) => history.close()),
  };
}

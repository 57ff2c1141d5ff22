import type { Agent, Feature } from "../../agent/agent.ts";
import { askUser } from "../../tools/ask-user.ts";
import type { Tool } from "../../tools/tool.ts";
import { instructions } from "./instructions.ts";
import { reviewTool } from "./review.ts";

const DEFAULT_QUESTIONS = 7;

/** The instructions and the review, for as long as the mode is apollo. It has no `forCrewmate`: none interviews. */
export function interview({ guard, settings, launch }: Agent): Feature {
  const isOn = () => guard.mode === "apollo";
  let awaitsWord = false;
  const review: Tool = {
    ...reviewTool(guard, () => awaitsWord),
    // Words that come with a no are what the agent would wait for.
    answered: (answer) => void (awaitsWord = answer?.outcome === "deny" && !answer.message),
  };
  const tools = launch.lean ? [askUser, review] : [review];

  return {
    brief: () => isOn() ? instructions(settings.values.apollo?.preflightQuestions ?? DEFAULT_QUESTIONS) : undefined,
    tools: () => (isOn() ? tools : []),
    beforePrompt() {
      awaitsWord = false;
    },
  };
}

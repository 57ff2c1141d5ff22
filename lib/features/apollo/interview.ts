import type { Agent } from "../../agent/agent.ts";
import type { Feature } from "../../agent/feature.ts";
import { askUser } from "../../tools/ask-user.ts";
import { instructions } from "./instructions.ts";
import { REVIEW_TOOL, reviewTool } from "./review.ts";

const DEFAULT_QUESTIONS = 7;

/** The instructions and the review, for as long as the mode is apollo. It has no `forCrewmate`: none interviews. */
export function interview(agent: Agent, lean: boolean): Feature {
  const { guard, settings } = agent;
  const isOn = () => guard.mode === "apollo";
  let awaitsWord = false;
  const review = reviewTool(guard, () => awaitsWord);
  const tools = lean ? [askUser, review] : [review];

  return {
    brief: () => isOn() ? instructions(settings.values.apollo?.preflightQuestions ?? DEFAULT_QUESTIONS) : undefined,
    tools: () => (isOn() ? tools : []),
    opened() {
      const { ask } = agent;
      agent.ask = async (asking) => {
        const answer = await ask(asking);
        // Words that come with a no are what the agent would wait for.
        if (asking.ask.tool_name === REVIEW_TOOL) awaitsWord = answer?.outcome === "deny" && !answer.message;
        return answer;
      };
    },
    beforePrompt() {
      awaitsWord = false;
    },
  };
}

import type { Agent, Feature } from "../../agent/agent.ts";

const DEFAULT_TRIES = 5;

/** `--until` and `/until`: the user's command decides whether an answer ends its turn. */
export function until(agent: Agent): Feature {
  const { untilTries = DEFAULT_TRIES } = agent.launch;
  let command = agent.launch.until;

  function run(args: string) {
    if (args) command = args === "off" ? undefined : args;
    const tries = untilTries === 1 ? "one try" : `${untilTries} tries`;
    return {
      output: command
        ? `After each answer, ${command} runs, and a failure goes back to the model, for up to ${tries}. /until off ends that.`
        : "No command checks the answers. Give one, such as /until npm test.",
    };
  }

  return {
    commands: () => [{ name: "until", summary: "keep the model working until a command succeeds; off ends that", run }],
    beforeStep() {
      const { transcript } = agent;
      if (command) {
        transcript.tellModel(
          `Your work is done only when this command succeeds. It runs after your answer: ${
            agent.toolEnv.mask(command)
          }`,
          "until",
        );
      } else if (transcript.history.context.topics.has("until")) {
        transcript.tellModel("No command checks your answers now.", "until");
      }
    },
    async checkAnswer(tries, signal) {
      if (command) {
        return await (await import("./run-check.ts")).runCheck(
          agent,
          command,
          { tried: tries + 1, most: untilTries },
          signal,
        );
      }
    },
  };
}

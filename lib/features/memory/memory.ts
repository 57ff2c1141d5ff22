// Memory's place in a session. Until there is something to recall or to store, nothing more than this is loaded.
import { existsSync } from "node:fs";
import type { Agent, Feature } from "../../agent/agent.ts";
import { memoryFolder } from "./folder.ts";
import type { Keeper } from "./keeper.ts";
import { memoryTools } from "./tools.ts";
import { directiveIn, rulesIn } from "./user-words.ts";

export function memory(agent: Agent): Feature {
  const { ephemeral = false } = agent.launch;
  const folder = memoryFolder(agent.place, agent.settings);
  const userRules: string[] = [];
  let keeper: Promise<Keeper> | undefined;
  let hasWorkToHandOff = false;
  let mayTakeNotes = agent.transcript.isNew && !ephemeral;

  const leaving: Feature = {
    afterTurn: ({ steps }) => void (hasWorkToHandOff ||= steps > 0),
    methods: {
      async "session/leave"(_params, { signal }) {
        const { leave } = await import("./leave.ts");
        const result = await leave(agent, { folder: ephemeral ? undefined : folder, hasWorkToHandOff, signal });
        hasWorkToHandOff &&= result.note !== "stored";
        return result;
      },
    },
  };
  if (!folder) return leaving;

  const open = () =>
    keeper ??= import("./keeper.ts").then(({ Keeper }) => new Keeper(agent, folder, { userRules, ephemeral }));
  const { retain, recall, correct } = memoryTools(open);
  const tools = ephemeral ? [recall] : [retain, recall, correct];

  return {
    ...leaving,
    tools: () => tools,
    commands: () => [{
      name: "memory",
      summary: "show what is remembered; give words to search, or forget <id>",
      run: async (args) => ({ output: await (await import("./command.ts")).memoryCommand(await open(), args) }),
    }],
    async beforePrompt({ typed }) {
      const takesNotes = mayTakeNotes;
      mayTakeNotes = false;
      userRules.push(...rulesIn(typed));
      if (keeper || directiveIn(typed) || existsSync(folder)) await (await open()).hear(typed, takesNotes);
    },
    beforeStep: () => keeper?.then((opened) => opened.keepCurrent()),
    forCrewmate: () => ({ tools: () => [recall] }),
  };
}

import type { Agent, Command, Feature } from "../../agent/agent.ts";
import { freezePrefix, ModelChain } from "../../agent/call-model.ts";
import { commandsOf } from "../../agent/inputs/commands.ts";

/** The commands that every session has. */
export function coreCommands(agent: Agent): Feature {
  const commands: Command[] = [{
    name: "add-dir",
    summary: "let this session work in another folder too",
    run: async (folder) => (await import("./add-dir.ts")).addDir(agent, folder),
  }, {
    name: "btw",
    summary: "ask a side question that stays out of the conversation",
    run: async (question, signal) => (await import("./aside.ts")).askAside(agent, question, signal),
  }, {
    name: "compact",
    summary: "replace the conversation by a summary; say what it should keep",
    async run(instructions, signal) {
      const { canCompact, compact } = await import("../../agent/compaction/compact.ts");
      if (!canCompact(agent)) return { output: "There is nothing to compact yet." };
      freezePrefix(agent);
      await compact(agent, { trigger: "manual", instructions, models: new ModelChain(agent), signal });
      return { output: "Compacted. The saved session still holds everything." };
    },
  }, {
    name: "context",
    summary: "show what fills the context window",
    run: async () => (await import("./context.ts")).showContext(agent),
  }, {
    name: "diff",
    summary: "show what has changed since the last commit",
    run: async (_args, signal) => (await import("./diff.ts")).showDiff(agent, signal),
  }, {
    name: "export",
    summary: "save the conversation as Markdown; name the file, or not",
    run: async (file) => (await import("./export.ts")).exportConversation(agent, file),
  }, {
    name: "help",
    summary: "list the commands",
    run: async () => (await import("./help.ts")).help(agent, commandsOf(agent)),
  }, {
    name: "init",
    summary: "write or improve this project's AGENTS.md",
    run: async (wishes) => (await import("./prompts.ts")).init(agent, wishes),
  }, {
    name: "review",
    summary: "review the uncommitted changes, or a branch, commit or pull request",
    run: async (subject) => (await import("./prompts.ts")).review(subject),
  }, {
    name: "title",
    summary: "title the session, or show its title",
    run: async (text) => (await import("./title.ts")).title(agent, text),
  }];
  return { commands: () => commands };
}

const COMMANDS = {
  clear: { summary: "start a fresh chat; this one stays saved" },
  concourse: { summary: "show this project's sessions, live" },
  config: { summary: "see and change settings" },
  copy: { summary: "copy the last answer" },
  effort: { summary: "choose how hard the model thinks" },
  exit: { summary: "leave Mercury" },
  fork: { summary: "go on in a copy of this chat; give it a title, or not", verb: "run -c --fork" },
  localsetup: { summary: "set up a model on this computer", verb: "host start" },
  logins: { summary: "sign in to a provider, or out", verb: "auth login" },
  model: { summary: "choose the model", verb: "models" },
  permissions: { summary: "choose the mode, and what runs, asks or is refused", verb: "permissions check" },
  rewind: { summary: "take the code or the conversation back to an earlier prompt", verb: "sessions rewind" },
  sessions: { summary: "resume a saved session", verb: "sessions list" },
  status: { summary: "show this chat's session, folder, model and mode" },
  submodels: { summary: "choose the models that back up and advise the main one" },
  tasks: { summary: "watch or stop commands, services, terminals and crewmates" },
  theme: { summary: "choose the colours" },
  usage: { summary: "show quota, credit and spending", verb: "usage" },
  vim: { summary: "turn vim keys in the editor on or off" },
};

export type ScreenCommandName = keyof typeof COMMANDS;

/** The slash commands that need the screen, each with the verb that serves scripts, where there is one. */
export const SCREEN_COMMANDS: typeof COMMANDS & Record<string, { summary: string; verb?: string }> = COMMANDS;

/** What other agents call our commands. A command of the user's own that has such a name comes first. */
export const ALIASES: Record<string, string> = {
  cost: "usage",
  doctor: "health",
  login: "logins",
  logout: "logins",
  new: "clear",
  quit: "exit",
  rename: "title",
  resume: "sessions",
  settings: "config",
  undo: "rewind",
};

/** The command that a typed name means, given those that a session has. `kit:greet` is `greet` too, unless another is. */
export function commandMeant(name: string, own: readonly { name: string }[]): string {
  if (Object.hasOwn(COMMANDS, name) || own.some((command) => command.name === name)) return name;
  if (Object.hasOwn(ALIASES, name)) return ALIASES[name]!;
  const [longer, ...others] = own.filter((command) => command.name.endsWith(`:${name}`));
  return longer && others.length === 0 ? longer.name : name;
}

/** The session's commands that `session/command` runs at once, since they leave a running turn as it is. */
export const AT_ONCE = ["add-dir", "btw", "context", "diff", "export", "help", "title"] as const;

// The slash commands that are dialogs, or that move the window. Each loads its code when it is first used.
import { readLabel } from "../../lib/journal/label.ts";
import { findSession, sessionWithId } from "../../lib/journal/store.ts";
import { MercuryError } from "../../lib/protocol/errors.ts";
import { SCREEN_COMMANDS, type ScreenCommandName } from "../../lib/protocol/screen-commands.ts";
import { inMainCheckout } from "../../lib/settings/folders.ts";
import { worktreeAround } from "../../lib/workspace/worktree-paths.ts";
import type { ScreenCommand } from "./chat/screen-command.ts";
import type { ChatContext } from "./dialogs/dialog-context.ts";
import type { Navigator } from "./navigator.ts";

type Run = (context: ChatContext, argument: string, app: Navigator) => unknown;

const COMMANDS: Partial<Record<ScreenCommandName, Run>> = {
  model: async (context, id) => (await import("./dialogs/models.ts")).switchModel(context, id),
  effort: async (context, level) => (await import("./dialogs/models.ts")).switchEffort(context, level),
  submodels: async (context) => (await import("./dialogs/settings-menus.ts")).submodels(context),
  config: async (context) => (await import("./dialogs/settings-menus.ts")).config(context),
  usage: async (context) => (await import("./dialogs/usage.ts")).usage(context),
  async permissions(context, mode) {
    const { permissions, switchMode } = await import("./dialogs/permissions.ts");
    await (mode ? switchMode(context, mode) : permissions(context));
  },
  async logins(context, family, { window }) {
    await (await import("./dialogs/logins.ts")).logins(context, family);
    await (await window.daemon()).credentialsChanged();
  },
  async localsetup(context) {
    const id = await (await import("./dialogs/local-setup.ts")).setUpLocalModel(context);
    if (id) await (await import("./dialogs/models.ts")).switchModel(context, id);
  },
  status: async (context) => (await import("./dialogs/status.ts")).status(context),
  theme: async (context, name) => (await import("./dialogs/settings-menus.ts")).chooseTheme(context, name),
  vim: async (context) => (await import("./dialogs/settings-menus.ts")).toggleVim(context),
  sessions(context, named, app) {
    const saved = named && findSession(context.place, named, "resume");
    return saved ? app.resume({ id: saved.id, cwd: readLabel(saved.file).cwd }) : app.pickSession(context);
  },
  async fork({ session: { sessionId: id = "" }, place }, title, app) {
    if (!sessionWithId(place, id)) throw new MercuryError("Cannot fork: nothing of this chat is saved; send a prompt");
    const note = `This is a copy. The chat that it came from is kept: /resume ${id}`;
    await app.openChat({ options: { resume: id, fork: true, title: title || undefined }, cwd: place.cwd, note });
  },
  concourse: (_context, _argument, app) => app.showConcourse(),
  async clear({ session }, _argument, app) {
    const { model, effort_sent: effort, permission_mode: mode, workspace } = await session.facts();
    const { original_cwd: cwd } = workspace;
    // The old session takes an empty worktree with it, so the new one asks for that by name.
    const worktree = cwd === app.window.place.cwd ? undefined : worktreeAround(cwd)?.name;
    const options = { model: model.effective, effort, mode, sovereign: false, worktree };
    await app.openChat({ options, cwd: worktree ? inMainCheckout(cwd) : cwd, finishesLast: true });
  },
  exit: (_context, _argument, app) => app.exit(),
};

export function screenCommands(app: Navigator): ScreenCommand[] {
  return Object.entries(COMMANDS).map(([name, run]) => ({
    name,
    summary: SCREEN_COMMANDS[name as ScreenCommandName].summary,
    async run(argument, context) {
      await run({ ...context, settings: app.window.settings(context.place) }, argument, app);
    },
  }));
}

import { readLabel } from "../../lib/journal/label.ts";
import { markLeft } from "../../lib/journal/last-left.ts";
import { type SavedSession, sessionWithId } from "../../lib/journal/store.ts";
import { ModeSwitch } from "../../lib/permissions/modes.ts";
import { attempt } from "../../lib/protocol/errors.ts";
import type { LaunchOptions } from "../../lib/protocol/launch-options.ts";
import { openSettings } from "../../lib/settings/settings.ts";
import type { Place } from "../../lib/workspace/place.ts";
import { print } from "../output.ts";
import { App } from "./app.ts";
import { bindKeys } from "./keys.ts";
import type { ChatRequest } from "./navigator.ts";
import { Screen } from "./terminal.ts";
import { setTheme } from "./theme.ts";
import { Window } from "./window.ts";

/** What a boot was asked for, beyond its sessions' options. */
export interface Boot {
  prompt: string;
  /** `-r` without a name. */
  picks: boolean;
  withoutConcourse: boolean;
  /** Is saved for every later boot. */
  concourse?: boolean;
  /** Takes the enter screen away. */
  dismiss(): void;
}

/** The chat that `-c`, `-r` or a prompt goes straight to. Throws when `-r` names no session. */
async function straightChat(
  place: Place,
  options: LaunchOptions,
  { prompt, picks }: Boot,
): Promise<ChatRequest | undefined> {
  if (picks) return undefined;
  const namesOne = options.continue || options.fork || (options.resume ?? options.sessionId) !== undefined;
  const source = namesOne && (await import("../../lib/doors/open-transcript.ts")).chooseSession(place, options).source;
  if (source) return resuming({ ...source, ...readLabel(source.file) }, options, prompt);
  // The runner says that there was none to continue.
  if (options.continue) return { options: { continue: true }, prompt };
  return prompt ? { prompt } : undefined;
}

function resuming({ id, cwd }: { id: string; cwd?: string }, options: LaunchOptions, prompt: string): ChatRequest {
  const { fork, sessionId, title, worktree } = options;
  return { options: { resume: id, fork, sessionId, title, worktree }, cwd, prompt };
}

/** Runs the screen until the user leaves, and resolves to the exit code. */
export async function boot(place: Place, options: LaunchOptions, asked: Boot): Promise<number> {
  // What would refuse the launch does so before the terminal is taken.
  const settings = openSettings(place, { ...options, warn() {} });
  new ModeSwitch({ ...options, interactive: true }, settings);
  const { view } = settings.values;
  setTheme(view?.theme);
  bindKeys(view?.keys);
  if (options.allow?.length || options.deny?.length) {
    new (await import("../../lib/permissions/rules/rule-book.ts")).RuleBook(settings, options);
  }
  if (asked.concourse !== undefined) await settings.edit("user", ["view", "concourse"], () => asked.concourse);
  const straight = await straightChat(place, options, asked);
  const picker = asked.picks && await import("./dialogs/pick-session.ts");
  if (straight) await Promise.all([import("./hosted-chat.ts"), import("./commands.ts"), import("./admission.ts")]);

  const { continue: _continue, resume: _resume, fork: _fork, sessionId, title, worktree, ...standing } = options;
  let app!: App;
  const ended = new Promise<number>((onExit, onFailure) => {
    asked.dismiss();
    const window = new Window(new Screen(place.env, onExit), place, standing);
    window.screen.notifications = view?.notifications;
    const first = straight?.options || picker ? {} : { sessionId, title, worktree };
    app = new App(window, { first, withoutConcourse: asked.withoutConcourse, onExit, onFailure });
  });

  try {
    if (straight) {
      await app.openChat(straight);
    } else if (picker) {
      app.showHome();
      app.onPage(async (context) => {
        const chosen = await picker.pickSession(context);
        await (chosen ? app.openChat(resuming(chosen, options, asked.prompt)) : app.exit());
      });
    } else {
      app.showHome();
      app.admit();
    }
    app.window.screen.tui.renderNow();
    return await ended;
  } finally {
    app.keepDraft();
    const lines = await app.farewell();
    const saved = app.sessionId && await resumable(place, app.sessionId);
    if (saved) attempt(() => markLeft(saved));
    await app.window.close();
    if (lines.length > 0) print(`\n${lines.join("\n")}`);
    if (saved) print(`Resume with: mercury -r ${saved.id}`);
  }
}

/** A session whose model was rejected is on disk only until its runner ends. */
async function resumable(place: Place, id: string): Promise<SavedSession | undefined> {
  const { holdsOnlyRejections } = await import("../../lib/features/sessions/discard-rejected.ts");
  const saved = sessionWithId(place, id);
  return saved && !attempt(() => holdsOnlyRejections(saved.file)) ? saved : undefined;
}

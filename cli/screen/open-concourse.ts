import { basename } from "node:path";
import { messageOf } from "../../lib/protocol/errors.ts";
import type { LaunchOptions } from "../../lib/protocol/launch-options.ts";
import { gitRoot, projectRoot } from "../../lib/workspace/project.ts";
import type { Navigator } from "./navigator.ts";
import { Concourse, type ConcourseOptions } from "./pages/concourse.ts";
import { Preview } from "./pages/preview.ts";

/** Times on the board are told to the minute. */
const CLOCK_MS = 60_000;

interface Wiring extends Pick<ConcourseOptions, "onLeave"> {
  /** Resolves once a new session may open, to its options. */
  launch(): Promise<LaunchOptions>;
}

/** Makes the concourse, and keeps it in step with the daemon's board from now on. */
export async function openConcourse(app: Navigator, { onLeave, launch }: Wiring): Promise<Concourse> {
  const { window } = app;
  const { screen, notes, place } = window;
  const daemon = await window.daemon();

  async function attempt<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    notes.take();
    try {
      return await work();
    } catch (error) {
      window.print(messageOf(error), "error");
    }
  }

  async function start(prompt: string, inWorktree: boolean): Promise<string | undefined> {
    await using session = await daemon.open({ ...await launch(), ...inWorktree && { worktree: true } });
    await session.sendPrompt(prompt);
    return session.sessionId;
  }

  const concourse: Concourse = new Concourse({
    screen,
    notes,
    project: basename(projectRoot(place)),
    preview: new Preview(place, () => redraw()),
    hasGit: gitRoot(place.cwd) !== undefined,
    onOpen: (row) => app.resume(row),
    onStart: (prompt, inWorktree) => attempt(() => start(prompt, inWorktree)),
    onEnd: (how, { id }) => attempt(() => daemon[how === "park" ? "leave" : how](id)),
    onLeave,
  });
  const redraw = () => screen.view === concourse && screen.tui.requestRender();
  await window.watchBoard((rows) => {
    concourse.update(rows);
    redraw();
  });
  setInterval(redraw, CLOCK_MS);
  return concourse;
}

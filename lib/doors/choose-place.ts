// Where a launch works: in a worktree, back where its session was, or where it was started.
import { existsSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { readLabel } from "../journal/label.ts";
import type { SavedSession } from "../journal/store.ts";
import { MercuryError } from "../protocol/errors.ts";
import type { LaunchOptions } from "../protocol/launch-options.ts";
import { openSettings } from "../settings/settings.ts";
import type { Place } from "../workspace/place.ts";
import { gitRoot, projectStore, workingRoot } from "../workspace/project.ts";
import { readText } from "../workspace/read-text.ts";
import { realPath } from "../workspace/real-path.ts";
import { worktreeAround } from "../workspace/worktree-paths.ts";
import { chooseSession } from "./open-transcript.ts";
import { withOwnSession } from "./with-own-session.ts";

interface ChosenPlace {
  place: Place;
  options: LaunchOptions;
  /** Call it once the session has closed. It removes a worktree that holds no work. */
  leave?(): Promise<void>;
}

export interface Launcher {
  warn(text: string): void;
  /** Asked for only when there is a worktree to wait on. */
  signal(): AbortSignal;
}

/** Chooses a launch's folder, and returns the options as they must read from there. */
export async function choosePlace(place: Place, asked: LaunchOptions, launcher: Launcher): Promise<ChosenPlace> {
  const options = await withOwnSession(place, asked, launcher.warn);
  const { source } = chooseSession(place, options);
  if (options.continue && !source) {
    const hint = "if the folder was renamed, see mercury sessions adopt";
    launcher.warn(`Starting a new session, since none is saved for "${place.cwd}"; ${hint}`);
  }
  let chosen: ChosenPlace = { place, options: { ...options, continue: false, resume: source?.id } };
  const lastFolder = source && readLabel(source.file).cwd;
  const last = worktreeAround(lastFolder ?? "");
  if (source && dirname(source.file) !== projectStore(place)) {
    chosen = inOwnProject(chosen, source, last?.root ?? lastFolder);
    launcher.warn(`Resuming in "${chosen.place.cwd}", which the session belongs to`);
  }

  const here = worktreeAround(chosen.place.cwd);
  const name = typeof options.worktree === "string" ? options.worktree : last?.name;
  const staysHere = name === undefined ? !options.worktree : name === here?.name;
  if (!staysHere) return await inWorktree(chosen, name, launcher);
  if (!here || gitRoot(chosen.place.cwd) === gitRoot(here.root)) return chosen;
  // The user's own shell is in this one, so it is never removed from here.
  const { occupy, worktreeNamed } = await import("../features/worktrees/worktree.ts");
  const { release } = occupy(worktreeNamed({ ...place, cwd: here.root }, here.name));
  return { ...chosen, leave: () => Promise.resolve(release()) };
}

/** `--config` as it reads from any folder, and any number of times. */
function anchored(config: string | undefined, { cwd }: Place): string | undefined {
  if (config === undefined || config.trimStart().startsWith("{")) return config;
  const path = resolve(cwd, config);
  return statSync(path, { throwIfNoEntry: false })?.isFIFO() ? readText(path) : path;
}

function inOwnProject({ place, options }: ChosenPlace, { id }: SavedSession, cwd: string | undefined): ChosenPlace {
  if (cwd === undefined || !existsSync(cwd)) {
    const remedy =
      `if it was renamed, run mercury sessions adopt in the new one; or read it with mercury sessions export ${id}`;
    throw new MercuryError(`Cannot resume "${id}": its folder "${cwd ?? ""}" is gone; ${remedy}`, "load");
  }
  // `--trust` spoke for the folder that the user was in.
  return { place: { ...place, cwd }, options: { ...options, config: anchored(options.config, place), trust: false } };
}

async function inWorktree(
  from: ChosenPlace,
  name: string | undefined,
  { warn, signal }: Launcher,
): Promise<ChosenPlace> {
  const [{ openWorktree }, { removeWorktree }, { worktreeSetup }] = await Promise.all([
    import("../features/worktrees/open-worktree.ts"),
    import("../features/worktrees/remove-worktree.ts"),
    import("../features/worktrees/worktree-setup.ts"),
  ]);
  const { place } = from;
  const options = { ...from.options, config: anchored(from.options.config, place) };
  // The session reads the settings again, and reports their faults then.
  let isOpening = true;
  const settings = openSettings(place, { ...options, warn: (text) => isOpening || warn(text) });
  isOpening = false;

  const worktree = await openWorktree(place, { ...worktreeSetup(place, settings, signal()), name });
  const sameFolder = join(worktree.cwd, relative(workingRoot(place), place.cwd));
  const isUsable = existsSync(sameFolder) && realPath(sameFolder) === sameFolder;
  return {
    place: { ...place, cwd: isUsable ? sameFolder : worktree.cwd },
    options,
    async leave() {
      worktree.release();
      const why = await removeWorktree(worktree);
      if (why) warn(`Kept the worktree "${worktree.cwd}" and its branch ${worktree.branch}: ${why}`);
    },
  };
}

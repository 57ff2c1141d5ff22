// A session's permissions: its mode and rules as they are now, and the disk as it is now, put to `decide`.
import type { PermissionUpdate } from "../protocol/asks.ts";
import type { Mode } from "../protocol/modes.ts";
import { isProjects } from "../settings/keys.ts";
import { memoryDirectory } from "../settings/memory-directory.ts";
import type { Settings } from "../settings/settings.ts";
import { pathsOf, type Place } from "../workspace/place.ts";
import { realPath } from "../workspace/real-path.ts";
import { decide, isFromShell } from "./decide.ts";
import type { Effect } from "./effects.ts";
import { type ModeChoices, ModeSwitch, type Posture } from "./modes.ts";
import { asksFirst, FILTERING_TOOLS } from "./needs.ts";
import { isEnvFileName } from "./paths/guarded.ts";
import { isWithinAny, locate } from "./paths/location.ts";
import { addedFolders, checkoutsOf, openTerritory } from "./paths/open-territory.ts";
import { type PathPattern, touchesAny } from "./paths/pattern.ts";
import { survey } from "./paths/survey.ts";
import type { Policy } from "./policy.ts";
import type { Anchors } from "./rules/path-patterns.ts";
import { type BookEntry, LAYER_OF, RuleBook } from "./rules/rule-book.ts";
import { type Behavior, compileRule, namesTool, type Rule, type RuleEntry } from "./rules/rule.ts";
import { suggestRules } from "./suggest.ts";
import type { Verdict } from "./verdict.ts";

interface GuardOptions extends ModeChoices {
  place: Place;
  settings: Settings;
  /** The session's folder for throw-away files. */
  scratch: string;
  /** Rules from `--allowed-tools` and `--block-tools`, one to an item. */
  allow?: string[];
  deny?: string[];
  /** Folders that count as the starting folder does. */
  addDirs?: string[];
  /** Folders of ours, such as that of spilled output, which the agent reads freely. */
  readable?: string[];
  readOnly?: boolean;
}

/** Throws a UsageError for a rule that cannot be read, a missing folder, or a mode that is not available. */
export function openGuard(options: GuardOptions): Guard {
  const { place, settings } = options;
  const modes = new ModeSwitch(options, settings);
  const book = new RuleBook(settings, options);
  return new Guard(options, modes, book, [place.cwd, ...addedFolders(options.addDirs ?? [], place)], [place.cwd]);
}

/** Gives the reason to refuse a call whatever the mode and the rules allow. */
type Limit = (tool: string, effects: readonly Effect[]) => string | undefined;

export class Guard {
  readonly #limits: Limit[] = [];
  #built: { from: readonly BookEntry[]; policy: Omit<Policy, "mode"> } | undefined;

  constructor(
    private readonly options: GuardOptions,
    private readonly modes: ModeSwitch,
    private readonly book: RuleBook,
    /** The starting folder, then the others that count as it does. */
    private readonly workspace: string[],
    /** Where this agent and those above it started. Relative deny and ask rules hold under each. */
    private readonly starts: string[],
    /** The guard of the agent that started this one. */
    private readonly above?: Guard,
  ) {}

  get mode(): Mode {
    return this.modes.current;
  }

  /** The mode that the session started in, and why. */
  get posture(): Posture {
    return this.modes.posture;
  }

  get availableModes(): Mode[] {
    return this.modes.available;
  }

  /** Every rule in force. */
  get rules(): RuleEntry[] {
    return this.book.entries.map(({ layer: _, ...entry }) => entry);
  }

  /** The starting folder, and those that count as it does. */
  get folders(): readonly string[] {
    return this.workspace;
  }

  addFolder(folder: string): void {
    if (!this.workspace.includes(folder)) this.workspace.push(folder);
    this.#built = undefined;
  }

  /** It also holds for the agents under this one, those that are already at work included. */
  addLimit(limit: Limit): void {
    this.#limits.push(limit);
  }

  /** Throws a MercuryError when the mode is not available. */
  setMode(mode: Mode): void {
    this.modes.set(mode);
  }

  /** Settings are read again first, so that a deny saved during a long reply holds for its calls. */
  judge(tool: string, effects: readonly Effect[]): Verdict {
    this.options.settings.refresh();
    const policy = this.#policy();
    const found = this.#survey(tool, effects, policy);
    const verdict = decide(tool, found, policy);
    const reason = verdict.decision !== "deny" && this.#overLimit(tool, effects);
    if (reason) return { decision: "deny", by: "mode", reason };
    return verdict.ask === "outside" && this.#gainedWorktree(policy) ? decide(tool, found, this.#policy()) : verdict;
  }

  /** The deny rule that takes a tool out of the roster by naming it bare. */
  withholds(tool: string): { rule: string; source: string } | undefined {
    if (this.book.entries.length === 0) return undefined;
    const denials = this.#policy().rules.filter(({ behavior, covers }) => behavior === "deny" && covers === "call");
    const rule = denials.find((rule) => namesTool(rule, tool));
    return rule && { rule: rule.text, source: rule.source };
  }

  /** Whether a search may show a file that it found, given by its absolute path. */
  mayRead(path: string): boolean {
    const { platform } = this.options.place;
    const hidden = this.#hidden();
    return ![path, realPath(path, platform)].some((name) => touchesAny(hidden, { location: locate(name, platform) }));
  }

  /** Whether a search of a folder may print lines of a file in it: not of a `.env` file that Read would ask about. */
  mayQuote(path: string): boolean {
    if (!this.mayRead(path)) return false;
    if (!isEnvFileName(pathsOf(this.options.place.platform).basename(path))) return true;
    return decide("Read", [{ kind: "read", path, reach: "file" }], this.#policy()).decision === "allow";
  }

  /** What "don't ask again" would save for a call that asks. */
  suggestions(tool: string, effects: readonly Effect[]): PermissionUpdate[] {
    if (this.book.managedOnly) return [];
    const policy = this.#policy();
    const anchors = this.#anchors({ behavior: "allow" });
    const rules = suggestRules(tool, this.#survey(tool, effects, policy), policy, anchors);
    return rules.length === 0 ? [] : [{ type: "addRules", rules, behavior: "allow", destination: "localSettings" }];
  }

  /** Carries out the changes that came with an answer, in order. */
  async apply(updates: readonly PermissionUpdate[]): Promise<void> {
    for (const update of updates) {
      if (update.type !== "setMode") {
        await this.book.apply(update);
        continue;
      }
      const { destination, mode } = update;
      this.setMode(mode);
      if (destination === "session" || destination === "cliArg") continue;
      await this.options.settings.edit(LAYER_OF[destination], ["guardrails", "mode"], () => mode);
    }
  }

  /**
   * The same live rules and mode for an agent that starts elsewhere. Only a worktree becomes its own to work in.
   * It is read-only if this one is.
   */
  within(folder: string, { readOnly = false } = {}): Guard {
    const { place } = this.options;
    const real = (path: string) => locate(realPath(path, place.platform), place.platform);
    const [, ...worktrees] = checkoutsOf(place);
    const isOwn = isWithinAny(real(folder), worktrees.map(real));
    const workspace = isOwn ? [folder, ...this.workspace] : this.workspace;
    const options = { ...this.options, readOnly: readOnly || this.options.readOnly };
    return new Guard(options, this.modes, this.book, workspace, [folder, ...this.starts], this);
  }

  #overLimit(tool: string, effects: readonly Effect[]): string | undefined {
    const reason = this.#limits.map((limit) => limit(tool, effects)).find(Boolean);
    return reason ?? (this.above && this.above.#overLimit(tool, effects));
  }

  #policy(): Policy {
    const { entries } = this.book;
    if (this.#built?.from !== entries) {
      const rules = entries.map((entry) => compileRule(entry, this.#anchors(entry)));
      this.#built = { from: entries, policy: { rules, territory: this.#territory() } };
    }
    const { readOnly, settings } = this.options;
    return { mode: this.mode, readOnly, trusted: settings.trustsCode, ...this.#built.policy };
  }

  #territory() {
    const { place, scratch, readable = [], settings } = this.options;
    const settingsFiles = settings.layers.map(({ file }) => file).filter(pathsOf(place.platform).isAbsolute);
    const memory = memoryDirectory(place, settings);
    if (memory) settingsFiles.push(memory);
    return openTerritory({ place, scratch, readable, settingsFiles, workspace: this.workspace });
  }

  /** Worktrees come and go in mid-session, so they are counted again before a path is called outside. */
  #gainedWorktree({ rules, territory }: Policy): boolean {
    const { place } = this.options;
    const isNew = (folder: string) => !isWithinAny(locate(folder, place.platform), territory.project);
    if (!checkoutsOf(place).some(isNew)) return false;
    this.#built = { from: this.book.entries, policy: { rules, territory: this.#territory() } };
    return true;
  }

  #anchors({ behavior, layer }: Pick<BookEntry, "behavior" | "layer">): Anchors {
    const { cwd, platform, userHome } = this.options.place;
    const { dirname, isAbsolute } = pathsOf(platform);
    const names = (folders: string[]) => [...new Set(folders.flatMap((path) => [path, realPath(path, platform)]))];
    const working = behavior === "allow" ? this.starts.filter((start) => this.workspace.includes(start)) : this.starts;
    const folder = layer && isAbsolute(layer.file) ? dirname(layer.file) : cwd;
    // A project's settings are in its `.mercury` folder, and people write `/src` for the project's own `src`.
    const isProject = layer && isProjects(layer.source);
    const origin = isProject ? [folder, dirname(folder), ...working.filter((start) => start !== cwd)] : [folder];
    const follow = behavior === "allow" ? undefined : (path: string) => realPath(path, platform);
    return { platform, home: names([userHome]), working: names(working), origin: names(origin), follow };
  }

  #survey(tool: string, effects: readonly Effect[], { mode, rules, territory }: Policy): Effect[] {
    const { platform, credentials } = territory;
    const looking = { platform, wild: isFromShell(effects), seeksEnvFiles: asksFirst(mode), untracked: credentials };
    const watched = {
      read: [...pathsUnder(rules, "ask", "read"), ...(FILTERING_TOOLS.includes(tool) ? [] : this.#hidden())],
      write: [...pathsUnder(rules, "ask", "write"), ...pathsUnder(rules, "deny", "write")],
    };
    return effects.flatMap((effect): Effect[] => {
      if (effect.kind !== "read" && effect.kind !== "write") return [effect];
      return survey(effect, { ...looking, watched: watched[effect.kind] });
    });
  }

  /** What no tool may read. */
  #hidden(): PathPattern[] {
    const { rules, territory } = this.#policy();
    return [...pathsUnder(rules, "deny", "read"), ...territory.credentials];
  }
}

function pathsUnder(rules: readonly Rule[], behavior: Behavior, covers: Rule["covers"]): PathPattern[] {
  return rules.filter((rule) => rule.behavior === behavior && rule.covers === covers).flatMap(({ paths }) => paths);
}

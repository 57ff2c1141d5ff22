// The five layers of settings, as one session sees them.
import { existsSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { MercuryError, messageOf, UsageError } from "../protocol/errors.ts";
import { isFile } from "../workspace/path-kind.ts";
import type { Place } from "../workspace/place.ts";
import { ensureConfigHome, ignoreInGit, mainCheckout } from "../workspace/project.ts";
import { readText } from "../workspace/read-text.ts";
import { realPath } from "../workspace/real-path.ts";
import { claudeGuardrails } from "./claude-rules.ts";
import type { Update } from "./edit-jsonc.ts";
import { chain, inMainCheckout, isPullRequest, twinInMainCheckout } from "./folders.ts";
import type { Source } from "./keys.ts";
import { findLeftOut, type LeftOut } from "./left-out.ts";
import { MANAGED_FOLDERS, managedFiles } from "./managed.ts";
import { OTHER_AGENTS } from "./other-agents.ts";
import type { Held } from "./restrain.ts";
import type { SettingsValues } from "./schema.ts";
import { type FileContext, SettingsFile } from "./settings-file.ts";
import type { Problem } from "./sift.ts";
import { isSame, type KeyPath, merge, type Tree, valueAt, withValueAt } from "./tree.ts";
import { coveringGrant, grantFolder } from "./trust.ts";

/** The sources that `--config-layers` chooses among, and that Mercury can save to. */
export const OWN_SOURCES = ["user", "project", "local"] as const;
export type OwnSource = (typeof OWN_SOURCES)[number];

export interface SettingsOptions {
  /** `--config`: a file, or JSON. */
  config?: string;
  /** `--config-layers`: which of user, project and local to read. */
  layers?: readonly string[];
  /** `--trust`: trusts the folder for this session alone. */
  trust?: boolean;
  /** Stands in for the system's managed folder in tests. */
  managedFolder?: string;
  warn(text: string): void;
}

export interface Layer {
  source: Source;
  /** An absolute path, or `--config` for JSON given on the command line. */
  file: string;
  values: SettingsValues;
}

/** Reads every layer. Throws a `UsageError` on a file that does not parse, or a bad value under `guardrails`. */
export function openSettings(place: Place, options: SettingsOptions): Settings {
  return new Settings(place, options);
}

export class Settings {
  /** All layers, merged. It stays the same object until something changes. */
  values: SettingsValues = {};
  /** What each file contributes, lowest priority first. It stays the same list until something changes. */
  layers: readonly Layer[] = [];
  readonly trusted: boolean;
  /** Whether the code in the starting folder may run unasked. A pull request's never may. */
  readonly trustsCode: boolean;
  /** The folders whose instructions and `.mercury` apply, outermost first. Empty when untrusted. */
  readonly folders: readonly string[];
  readonly leftOut: LeftOut | undefined;
  readonly warn: (text: string) => void;

  readonly #context: FileContext;
  readonly #managedFolder: string;
  readonly #own: SettingsFile[];
  readonly #flag: SettingsFile[] = [];
  /** A flag's JSON or pipe, which cannot be read again. */
  readonly #fixed: SettingsFile[] = [];
  readonly #managed = new Map<string, SettingsFile>();
  /** What `layers` was last made from. */
  #inputs: SettingsValues[] = [];

  constructor(private readonly place: Place, options: SettingsOptions) {
    const grant = coveringGrant(place, place.cwd, options.warn);
    const start = inMainCheckout(place.cwd);
    const folders = chain(mainCheckout(place.cwd) ?? grant ?? start, start);
    const configHome = realPath(place.configHome);
    const dotFolders = folders.map((folder) => join(folder, ".mercury")).filter((folder) => folder !== configHome);

    this.warn = options.warn;
    this.trusted = options.trust === true || grant !== undefined;
    this.trustsCode = this.trusted && !isPullRequest(place.cwd);
    this.folders = this.trusted ? folders : [];
    this.#context = { place, trusted: this.trusted, warn: options.warn };
    this.#managedFolder = options.managedFolder ?? MANAGED_FOLDERS[place.platform];
    this.#own = chosenSources(options.layers).flatMap((source) =>
      (source === "user" ? [place.configHome] : dotFolders)
        .map((folder) => this.#file(join(folder, FILE_NAMES[source]), source).open())
    );
    this.#own.unshift(...this.#openClaudes(chosenSources(options.layers), folders));
    if (options.config !== undefined) this.#openFlag(options.config);
    for (const file of this.#findManaged()) file.open();
    this.#compose();

    const withheld = new Set(this.#own.flatMap((file) => file.saved.withheld).filter((key) => key !== "$schema"));
    this.leftOut = this.trusted ? undefined : findLeftOut(place, folders, dotFolders, [...withheld]);
  }

  /** Where hooks and servers start for an agent in a folder, so that a pull request cannot swap their scripts. */
  programFolder(cwd = this.place.cwd): string {
    return isPullRequest(cwd) || isPullRequest(this.place.cwd) ? twinInMainCheckout(cwd) : cwd;
  }

  /** What the project's own files would put in force once it is trusted. */
  get projectValues(): SettingsValues[] {
    return this.#own.filter(({ slot }) => slot !== "user").map((file) => file.ifTrusted);
  }

  /** The loosenings that appeared on disk and are not in force. */
  get held(): (Held & { file: string })[] {
    return this.#files().flatMap((file) => file.held.map((held) => ({ file: file.path, ...held })));
  }

  /** Takes what changed on disk, and returns whether `values` or `layers` changed. It never throws. */
  refresh(): boolean {
    try {
      this.#findManaged();
    } catch (error) {
      this.warn(`settings: ${messageOf(error)}`);
    }
    for (const file of [...this.#own, ...this.#flag, ...this.#managed.values()]) file.refresh();
    return this.#compose();
  }

  /** Puts what is `held` in force, once the user has said yes. Returns whether anything changed. */
  acceptHeld(): boolean {
    for (const file of this.#files()) file.acceptHeld();
    return this.#compose();
  }

  /**
   * Saves one value, and puts it in force at once. `update` must be pure: it is applied to the file and to what is in
   * force, which differ while something is held.
   *
   * ```ts
   * await settings.edit<string[]>("local", ["guardrails", "allow"], (rules = []) => [...rules, "Bash(npm test)"]);
   * ```
   */
  async edit<Value = unknown>(source: OwnSource, keyPath: KeyPath, update: Update<Value>): Promise<void> {
    const updated = (tree: Tree) => withValueAt(tree, keyPath, update(valueAt(tree, keyPath) as Value)) as Tree;
    const path = this.#prepareFile(source);
    const open = this.#own.find((file) => file.path === path);
    const file = open ?? this.#file(path, source);
    const { editJsonc } = await import("./edit-jsonc.ts");
    await editJsonc(path, [], (old) => checkedUpdate(file, old as Tree, updated));
    open?.takeEdit(updated(open.values));
    this.#compose();
  }

  /** Returns the file that a source is saved to, ready to be written. */
  #prepareFile(source: OwnSource): string {
    if (source === "user") return join(ensureConfigHome(this.place), FILE_NAMES.user);
    const root = grantFolder(this.place, this.place.cwd);
    const folder = join(root, ".mercury");
    if (folder === realPath(this.place.configHome)) {
      throw new MercuryError(`Cannot save ${source} settings in "${root}": it is no project; save to user settings`);
    }
    const path = join(folder, FILE_NAMES[source]);
    if (source === "local") ignoreInGit(root, basename(path));
    return path;
  }

  #file(path: string, source: Source): SettingsFile {
    return new SettingsFile(path, source, this.#context);
  }

  /** Claude Code's deny and ask rules only tighten, so they hold where they are, trusted or not. */
  #openClaudes(sources: OwnSource[], folders: string[]): SettingsFile[] {
    const { home, user, project } = OTHER_AGENTS.claude;
    const inProject = (names: string[] = []) => folders.flatMap((folder) => names.map((name) => join(folder, name)));
    const users = user.settings!.map((name) => join(home(this.place), name));
    const paths = {
      user: users,
      project: inProject(project.settings).filter((path) => !users.includes(path)),
      local: inProject(project.localSettings),
    };
    return sources.flatMap((source) =>
      paths[source].filter(isFile).map((path) => new SettingsFile(path, source, this.#context, claudeGuardrails).open())
    );
  }

  #openFlag(config: string): void {
    if (config.trimStart().startsWith("{")) return void this.#fixed.push(this.#file("--config", "flag").open(config));
    const path = resolve(this.place.cwd, config);
    if (!existsSync(path)) {
      throw new UsageError(`Cannot read --config "${config}": give a file that exists, or a JSON object`);
    }
    if (statSync(path).isFIFO()) this.#fixed.push(this.#file(path, "flag").open(readText(path) ?? ""));
    else this.#flag.push(this.#file(path, "flag").open());
  }

  /** Returns the managed files that were not known before. */
  #findManaged(): SettingsFile[] {
    const found = managedFiles(this.#managedFolder).filter((path) => !this.#managed.has(path));
    const files = found.map((path) => this.#file(path, "managed"));
    for (const file of files) this.#managed.set(file.path, file);
    return files;
  }

  #files(): SettingsFile[] {
    return [...this.#own, ...this.#flag, ...this.#fixed, ...this.#managed.values()];
  }

  #compose(): boolean {
    const files = this.#files();
    if (files.every((file, index) => file.values === this.#inputs[index])) return false;
    this.#inputs = files.map((file) => file.values);
    const layers = underPolicy(files.map(({ source, path, values }) => ({ source, file: path, values })))
      .filter((layer) => Object.keys(layer.values).length > 0);
    if (isSame(layers, this.layers)) return false;
    this.layers = layers;
    this.values = merged(layers);
    return true;
  }
}

const FILE_NAMES = { user: "settings.json", project: "settings.json", local: "settings.local.json" };

const merged = (layers: Layer[]) => layers.map((layer): unknown => layer.values).reduce(merge, {}) as SettingsValues;

function chosenSources(names: readonly string[] = OWN_SOURCES): OwnSource[] {
  const wrong = names.find((name) => !OWN_SOURCES.some((source) => source === name));
  if (wrong !== undefined) {
    throw new UsageError(`Cannot read the settings layer "${wrong}": --config-layers takes ${OWN_SOURCES.join(", ")}`);
  }
  return OWN_SOURCES.filter((source) => names.includes(source));
}

/** Under `guardrails.managedOnly`, other layers may still forbid, but not allow. */
function underPolicy(layers: Layer[]): Layer[] {
  if (!merged(layers.filter((layer) => layer.source === "managed")).guardrails?.managedOnly) return layers;
  return layers.map((layer) =>
    layer.source === "managed"
      ? layer
      : { ...layer, values: withValueAt(layer.values, ["guardrails", "allow"], undefined) as SettingsValues }
  );
}

/** We never build on a file that the next launch would refuse, nor save what it would refuse or ignore. */
function checkedUpdate(file: SettingsFile, old: Tree, update: (old: Tree) => Tree): Tree {
  const refuse = (problem: Problem | undefined) => {
    if (problem) throw new UsageError(`Cannot save to "${file.path}": ${problem.text}`);
  };
  const known = file.sift(old).problems;
  refuse(known.find(({ fatal }) => fatal));
  const next = update(old);
  refuse(file.sift(next).problems.find(({ text }) => !known.some((problem) => problem.text === text)));
  return next;
}

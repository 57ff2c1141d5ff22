import type { Hazard, ProgramFacts, ReadEffect, WriteEffect } from "../effects.ts";
import { type Findings, type Origin, quoted, STREAM } from "./findings.ts";
import { Options, type Syntax } from "./options.ts";
import type { Side } from "./sides.ts";
import { lastSegment, shown, SOME_NAME, UNKNOWN } from "./values.ts";

/** What a command's standard input holds, and how it gets there. */
export interface Input {
  from: "nothing" | "pipe" | "text" | "file";
  text: string;
  /** The file's path, when it is one. */
  file?: string;
}

export const NO_INPUT: Input = { from: "nothing", text: "" };

/** All that surrounds a program when it starts. The analyser of a shell's syntax supplies it. */
export interface Site extends Origin {
  findings: Findings;
  input: Input;
  /** Gathered for the command as it is written, from every program that it starts. */
  facts: ProgramFacts;
  /** The program that runs this one as a module, as in `python -m pip`. */
  interpreter?: string;
  /** The value of a variable in the program's environment. */
  variable(name: string): string | undefined;
  /** What wrappers have changed in that environment. */
  overrides?: Readonly<Record<string, string>>;
  /** Judges a script that the program hands to a POSIX shell. `args` start at `$0`. */
  judgeScript(script: string, site: Site, args: readonly string[]): void;
  /** Reads a script that the program takes from `source`, for Flow's asks alone. */
  readScript(script: string, site: Site, args: readonly string[], source: string): void;
}

/** A table row: it looks at a call's arguments and tells the call what they do. */
export type Judge = (call: Call) => void;

/** Rows by program. A key may name several, separated by spaces. */
export type Table = Readonly<Record<string, Judge>>;

/** One run of a program. Until a row says otherwise, it may do anything that is none of Flow's asks. */
export class Call {
  /** The program without its folder or Windows extension, in lower case. */
  readonly name: string;
  readonly args: readonly string[];
  /** Other ways to write the command, for deny and ask rules. */
  readonly spellings: string[];
  /** Whether it does nothing beyond the reads and writes that it reported. */
  readOnly = false;
  side: Side = "inside";
  /** What it prints. */
  output = UNKNOWN;
  /** How many leading words make a reusable rule; 0 when none would be safe. */
  ruleLength = 1;

  constructor(
    readonly argv: readonly string[],
    public site: Site,
    private readonly judgeCommand: (argv: readonly string[], site: Site) => Call,
  ) {
    this.name = lastSegment(argv[0] ?? "").toLowerCase().replace(/\.(exe|cmd|bat)$/, "");
    this.args = argv.slice(1);
    this.spellings = [shown(argv.join(" "))];
    if (this.name !== argv[0]) this.spell(this.args);
  }

  options(syntax?: Syntax): Options {
    return new Options(this.args, syntax);
  }

  variable(name: string): string | undefined {
    return this.site.overrides?.[name] ?? this.site.variable(name);
  }

  /** Adds a spelling: the program's plain name with these arguments. */
  spell(args: readonly string[]): void {
    this.spellings.push(shown([this.name, ...args].join(" ")));
  }

  resolve(path: string): string {
    return this.site.findings.resolve(path, this.site.folder);
  }

  /** Makes later paths relative to a folder, as `git -C` does. */
  enter(folder: string | undefined): void {
    if (folder !== undefined) this.site = { ...this.site, folder: this.resolve(folder) };
  }

  reads(paths: readonly string[], reach: ReadEffect["reach"] = "file"): void {
    for (const path of paths) if (path !== "-") this.site.findings.read(path, reach, this.site);
  }

  /** Reads files without printing what they hold, so that a `.env` file in a list of them does no harm. */
  scans(paths: readonly string[]): void {
    for (const path of paths) this.reads([path], path.includes(SOME_NAME) ? "tree" : "file");
  }

  writes(paths: readonly string[], how: WriteEffect["how"] = "change", recursive = false): void {
    if (how === "delete") this.ruleLength = 0;
    if (paths.some((path) => path !== "/dev/null" && STREAM.test(path))) this.readOnly = false;
    for (const path of paths) if (path !== "-") this.site.findings.write(path, how, recursive, this.site);
  }

  /** Lets it write in these folders even when it is confined. */
  opens(folders: readonly string[]): void {
    const { facts } = this.site;
    if (folders.length > 0) facts.opens = [...new Set([...facts.opens ?? [], ...folders])];
  }

  /** Reports one of Flow's asks. `detail` is what follows the program's name in the sentence. */
  hazard(hazard: Exclude<Hazard, "outside">, detail = ""): void {
    this.site.findings.hazard(hazard, quoted(`${this.name} ${detail}`.trim()), this.site.part);
  }

  /** Reports the ask about paths outside the project. `clause` says why no path can be named. */
  reachesOutside(clause: string): void {
    this.readOnly = false;
    this.ruleLength = 0;
    this.site.findings.hazard("outside", clause, this.site.part);
  }

  runsUnknown(): void {
    this.side = "inside";
    this.leavesUnknown("runs");
  }

  /** `verb` says what it does with something that cannot be known, such as "mounts". */
  leavesUnknown(verb: string): void {
    this.readOnly = false;
    this.ruleLength = 0;
    this.site.findings.unknown(`What ${quoted(this.site.part)} ${verb}`, this.site.part);
  }

  /** Reports a catastrophe. `deed` completes "This command…". */
  forbid(deed: string, remedy = ""): void {
    const { findings, part, remote } = this.site;
    if (remote) return this.reachesOutside(`${quoted(part)} runs on another machine`);
    findings.add({
      kind: "forbidden",
      reason: `${quoted(part)} ${deed}, which no mode allows. ${remedy}`.trimEnd(),
      part,
    });
  }

  /** Judges a program that this one starts. */
  runs(argv: readonly string[], changes: Partial<Site> = {}): Call {
    const inner = this.judgeCommand(argv, { ...this.site, ...changes });
    this.spellings.push(...inner.spellings);
    this.ruleLength = 0;
    return inner;
  }

  /** Judges the program named by the last arguments of this one, and extends its rule. */
  wraps(argv: readonly string[], changes: Partial<Site> = {}): Call {
    const inner = this.runs(argv, changes);
    if (inner.ruleLength > 0) this.ruleLength = this.argv.length - argv.length + inner.ruleLength;
    return inner;
  }

  /** Judges shell text that this program runs. */
  runsScript(script: string, args: readonly string[] = [], changes: Partial<Site> = {}): void {
    this.ruleLength = 0;
    this.site.judgeScript(script, { ...this.site, ...changes }, args);
  }
}

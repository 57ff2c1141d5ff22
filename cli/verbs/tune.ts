import { resolve } from "node:path";
import { isatty } from "node:tty";
import { subfolderOf } from "../../lib/programs/bank/bank.ts";
import type { Training } from "../../lib/programs/tune/train/train.ts";
import { tunePath, type Workshop } from "../../lib/programs/tune/workshop.ts";
import { MercuryError, UsageError } from "../../lib/protocol/errors.ts";
import { openSettings } from "../../lib/settings/settings.ts";
import type { Place } from "../../lib/workspace/place.ts";
import { ensureConfigHome } from "../../lib/workspace/project.ts";
import { InvalidArgumentError, type Launch, Option, type Verb } from "../command.ts";
import { dollars, wholeNumber } from "../flag-values.ts";
import { print, stderr, warn } from "../output.ts";
import { progressBar } from "../progress-bar.ts";
import { confirm } from "../prompt.ts";
import { endingSignal } from "../signals.ts";

type Flags = Omit<Training, "book" | "stopSignal" | "onStep"> & {
  book?: string;
  out?: string;
  model?: string;
  name?: string;
  reason?: boolean;
  yes?: true;
};

function learningRate(text: string): number {
  if (Number(text) > 0 && Number(text) < 1) return Number(text);
  throw new InvalidArgumentError("Give a number between 0 and 1, such as 2e-4.");
}

const bankKey = (text: string) => subfolderOf(text) && text;

const BOOK = new Option("--book <file>", "the book to use, in place of the project's own");
const OUT = new Option("--out <file>", "where to write the book");
const MODEL = new Option("--model <id>", "the model that writes the reasoning");
const NO_REASON = new Option("--no-reason", "add no reasoning");
const NAME = new Option("--name <key>", "the model's name in the Bank").argParser(bankKey);
const YES = new Option("-y, --yes", "agree to costs without being asked");
const TRAINING = [
  new Option("--on <where>", "local, rent, or a box saved by mercury host add").default("local"),
  new Option("--base <model>", "the model to tune, by its name on Hugging Face").default("Qwen/Qwen3-4B"),
  new Option("--epochs <count>", "passes over the book").argParser(wholeNumber).default(2),
  new Option("--learning-rate <rate>", "the peak learning rate").argParser(learningRate).default(2e-4),
  new Option("--max-length <tokens>", "where a conversation is cut").argParser(wholeNumber).default(16_384),
  new Option("--gpu <type>", "with --on rent: the GPU, as SkyPilot names it").default("L40S:1"),
  new Option("--budget <usd>", "with --on rent: the spending limit").argParser(dollars).default(10),
];

/** The stages, each of which prints what it did. */
class Stages {
  readonly #workshop: Workshop;
  readonly #book: string;
  readonly #bar = progressBar("Downloading the converter");
  #signal: AbortSignal | undefined;
  #isMidLine = false;

  constructor(private readonly flags: Flags, place: Place) {
    ensureConfigHome(place);
    this.#book = resolve(place.cwd, flags.out ?? flags.book ?? tunePath(place, "book.jsonl"));
    const say = (text: string) => {
      this.endLine();
      warn(text);
    };
    this.#workshop = {
      place,
      settings: openSettings(place, { warn }),
      say,
      confirm: async (text) => this.flags.yes || await confirm(text),
    };
  }

  /** The exit code that a signal asked for, if one came. */
  get stoppedWith(): number | undefined {
    return this.#signal?.reason;
  }

  async book(): Promise<void> {
    const { compileBook } = await import("../../lib/programs/tune/book/compile-book.ts");
    const { book, summary } = compileBook(this.#workshop);
    (await import("../../lib/programs/tune/book/reasons.ts")).restoreReasons(book, this.#workshop.place);
    (await import("../../lib/programs/tune/book/book.ts")).writeBook(this.#book, book);
    this.#report(`${summary}\nBook           ${this.#book}`);
  }

  async reason(): Promise<void> {
    const { addReasoning } = await import("../../lib/programs/tune/reason.ts");
    const onProgress = (done: number, total: number) => this.#progress(`Reasoning ${done}/${total}`);
    this.#report(await addReasoning({ book: this.#book, model: this.flags.model, onProgress }, this.#workshop));
  }

  /** Resolves to whether there is an adapter. */
  async train(): Promise<boolean> {
    const { train } = await import("../../lib/programs/tune/train/train.ts");
    const training = { ...this.flags, book: this.#book, stopSignal: this.#stopSignal, onStep: this.#progress };
    const result = await train(training, this.#workshop);
    this.#report(result ?? "Nothing was rented.");
    return result !== undefined;
  }

  async install(): Promise<void> {
    const { installModel } = await import("../../lib/programs/tune/install.ts");
    const installing = { name: this.flags.name, stopSignal: this.#stopSignal, onProgress: this.#bar.show };
    this.#report(await installModel(installing, this.#workshop));
  }

  async all(): Promise<void> {
    await this.book();
    if (this.flags.reason) await this.reason().catch((error) => this.#goOnWithoutModel(error));
    if (await this.train()) await this.install();
  }

  endLine(): void {
    this.#bar.clear();
    if (this.#isMidLine) stderr.write("\n");
    this.#isMidLine = false;
  }

  readonly #stopSignal = () => this.#signal ??= endingSignal();

  /** A terminal shows one line that changes, and a log gets them all. */
  readonly #progress = (line: string) => {
    this.#isMidLine = isatty(2);
    stderr.write(this.#isMidLine ? `\r\x1b[K${line}` : `${line}\n`);
  };

  /** Someone who is signed in nowhere can still train. */
  #goOnWithoutModel(error: unknown): void {
    if (this.flags.model || !(error instanceof MercuryError && error.kind === "auth")) throw error;
    this.#workshop.say(`Going on without reasoning. ${error.message}`);
  }

  #report(text: string): void {
    this.endLine();
    print(text);
  }
}

const COMMANDS = {
  all: ["run the four stages in turn (the default)", [MODEL, NO_REASON, ...TRAINING, NAME, YES]],
  book: ["turn this project's sessions into a training book", [OUT]],
  reason: ["have a model add reasoning to the replies that lack it", [BOOK, MODEL, YES]],
  train: ["train a LoRA adapter on the book", [BOOK, ...TRAINING, YES]],
  install: ["merge the adapter, convert it to GGUF and put it in the Bank", [NAME, YES]],
} as const;

export default function tune(verb: Verb, { place, exitWith }: Launch): void {
  for (const name of Object.keys(COMMANDS) as (keyof typeof COMMANDS)[]) {
    const [summary, options] = COMMANDS[name];
    const command = verb.command(name, { isDefault: name === "all" }).description(summary);
    for (const option of options) command.addOption(option);
    command.action(async () => {
      const flags = command.opts() as Flags;
      const forRent = ["gpu", "budget"].find((flag) => command.getOptionValueSource(flag) === "cli");
      if (forRent && flags.on !== "rent") throw new UsageError(`Cannot use --${forRent} without --on rent`);
      const stages = new Stages(flags, place);
      try {
        await stages[name]();
      } catch (error) {
        if (!stages.stoppedWith) throw error;
      } finally {
        stages.endLine();
      }
      if (stages.stoppedWith) exitWith(stages.stoppedWith);
    });
  }
}

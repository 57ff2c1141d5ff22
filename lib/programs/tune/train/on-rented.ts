import { cpSync, existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { MercuryError, messageOf } from "../../../protocol/errors.ts";
import { writeFileSafely } from "../../../workspace/write-file.ts";
import { sshCommand } from "../../host/ssh.ts";
import { counted, runTask, type Task, type Workshop } from "../workshop.ts";
import { fetchOutput } from "./remote.ts";
import { type Run, RUN_FILES } from "./run.ts";
import { chosenOffer, IDLE_MINUTES, skyTask, SPARE_MINUTES, type Terms, termsFor, UPLOAD_FOLDER } from "./sky-task.ts";
import type { Trainer } from "./trainer.ts";

const MINUTE_MS = 60_000;
const SHORTEST_MINUTES = 10;
const FETCH_MINUTES = 10;
const INSTALL_SKY = "install SkyPilot (https://docs.skypilot.co), and set up a cloud with sky check";

export interface RentalOptions {
  /** As SkyPilot spells it, such as `L40S:1`. */
  gpu: string;
  /** In US dollars. */
  budget: number;
}

/** One machine, from its price to its end. */
class Rental {
  readonly #cluster = `mercury-tune-${crypto.randomUUID().slice(0, 8)}`;
  readonly #upload: string;

  constructor(private readonly options: RentalOptions, private readonly run: Run, private readonly workshop: Workshop) {
    this.#upload = join(run.folder, UPLOAD_FOLDER);
    rmSync(this.#upload, { recursive: true, force: true });
    for (const name of [...RUN_FILES, "out"].filter((name) => existsSync(join(run.folder, name)))) {
      cpSync(join(run.folder, name), join(this.#upload, name), { recursive: true });
    }
    // Without this, a repository that holds the config home would decide what goes, by its ignore rules.
    writeFileSafely(join(this.#upload, ".skyignore"), "");
  }

  /** Shows the price and the upload, and resolves to the terms if the user agrees to them. */
  async offer(): Promise<Terms | undefined> {
    const { gpu, budget } = this.options;
    const lines: string[] = [];
    await this.#launch(["--dryrun"], undefined, { action: `price "${gpu}"`, onLine: (line) => lines.push(line) });
    const offer = chosenOffer(lines);
    if (!offer) {
      throw new MercuryError(`Cannot price "${gpu}": SkyPilot made no offer; see sky check and sky gpus list`);
    }
    const terms = termsFor(offer.price, budget);
    if (terms.minutes < SHORTEST_MINUTES) {
      const least = Math.ceil(terms.hourly * (SHORTEST_MINUTES + SPARE_MINUTES + 1) / 60 * 100) / 100;
      throw new MercuryError(
        `Cannot rent "${gpu}" for $${budget}: that leaves no time to train; pass --budget ${least}`,
      );
    }
    this.workshop.say([
      `Machine  ${gpu} at ${offer.machine}`,
      `Price    $${offer.price.toFixed(2)} an hour, or up to $${
        terms.hourly.toFixed(2)
      } elsewhere if that one is taken`,
      `Limit    $${budget.toFixed(2)}: training stops after ${terms.minutes} minutes`,
      `Uploads  from ${this.#upload}`,
      ...this.#uploads(),
      "SkyPilot also copies your cloud credentials there, so that the machine can delete itself.",
    ].join("\n"));
    return await this.workshop.confirm("Rent it?") ? terms : undefined;
  }

  async train(terms: Terms, watch: Parameters<Trainer>[0]): Promise<void> {
    const { signal } = watch;
    const remote = { ssh: sshCommand({ host: this.#cluster, os: "linux" }), folder: "~/sky_workdir" };
    const limits = { signal, timeoutMs: FETCH_MINUTES * MINUTE_MS };
    const fetch = () => fetchOutput(remote, this.run, limits, this.workshop);
    const timeoutMs = (terms.minutes + SPARE_MINUTES - FETCH_MINUTES) * MINUTE_MS;
    this.workshop.say(`Starting ${this.#cluster}.`);
    try {
      await this.#launch([], terms, { ...watch, timeoutMs, action: `train on "${this.#cluster}"` })
        .catch(async (error) => {
          // There may be checkpoints, which were paid for. There may also be no machine.
          const isSaved = await fetch().then(() => true, () => false);
          if (isSaved) this.workshop.say("Fetched its checkpoints: the same command resumes from them.");
          throw error;
        });
      // The only copy is about to be deleted, so a dropped connection gets a second try.
      await fetch().catch(fetch);
    } finally {
      await this.#tearDown();
    }
  }

  #uploads(): string[] {
    return readdirSync(this.#upload, { recursive: true, encoding: "utf8" }).sort().flatMap((name) => {
      const stats = statSync(join(this.#upload, name));
      return stats.isFile() && stats.size > 0 ? `         ${name} (${counted(stats.size, "byte")})` : [];
    });
  }

  #sky(words: string[], task: Omit<Task, "cwd" | "install">): Promise<void> {
    return runTask(["sky", ...words, "--yes"], { ...task, cwd: this.run.folder, install: INSTALL_SKY }, this.workshop);
  }

  #launch(flags: string[], terms: Terms | undefined, task: Omit<Task, "cwd" | "install">): Promise<void> {
    const file = join(this.run.folder, "sky.yaml");
    writeFileSafely(file, skyTask(this.options.gpu, terms));
    return this.#sky(["launch", file, "--cluster", this.#cluster, ...flags], task);
  }

  /** Never throws, so that it hides neither a result nor the failure that led here. */
  async #tearDown(): Promise<void> {
    const { say } = this.workshop;
    const lines: string[] = [];
    say(`Deleting ${this.#cluster}.`);
    try {
      const task = { action: "delete the machine", timeoutMs: IDLE_MINUTES * MINUTE_MS };
      await this.#sky(["down", this.#cluster], { ...task, onLine: (line) => lines.push(line) });
      // It exits 0 even then.
      if (lines.some((line) => line.includes("Cluster(s) failed"))) throw new Error(lines.join("\n"));
      say(`Deleted ${this.#cluster}.`);
    } catch (error) {
      say(
        `${messageOf(error)}\nThe machine may still cost money: run sky down ${this.#cluster}, and check sky status.`,
      );
    }
  }
}

/** A trainer on a rented GPU, or nothing when the user declines. Nothing is rented until it is called. */
export async function onRented(options: RentalOptions, run: Run, workshop: Workshop): Promise<Trainer | undefined> {
  const rental = new Rental(options, run, workshop);
  const terms = await rental.offer();
  return terms && ((watch) => rental.train(terms, watch));
}

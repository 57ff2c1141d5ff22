import type { ManagerName, Site } from "../boxes.ts";
import type { Machine } from "../machine.ts";
import type { Job } from "../shells/shell.ts";
import { detached } from "./detached.ts";
import { launchd } from "./launchd.ts";
import type { Layout, Manager } from "./manager.ts";
import { systemd } from "./systemd.ts";
import { task } from "./task.ts";

export const MANAGERS: Record<ManagerName, Manager> = { systemd, launchd, task, detached };

const LABELS = { engine: "ai.mercury-cli.host", tunnel: "ai.mercury-cli.tunnel" };

/** A box's engine, on the box, or its tunnel, on this computer. */
export class Service {
  readonly #folder: string;
  readonly #layout: Layout;
  readonly #manager: Manager;

  constructor(private readonly machine: Machine, box: string, private readonly role: keyof typeof LABELS, site: Site) {
    this.#folder = machine.join(site.home, ".local", "share", "mercury-host", box);
    this.#manager = MANAGERS[site.manager];
    this.#layout = {
      label: `${LABELS[role]}.${box}`,
      home: site.home,
      script: machine.join(this.#folder, `${role}.${machine.shell.extension}`),
      log: machine.join(this.#folder, `${role}.log`),
    };
  }

  /** Starts it now, and at each login from now on. */
  async start(job: Job): Promise<void> {
    const { shell } = this.machine;
    const definition = this.#manager.definition?.(this.#layout);
    await this.#run("start", [
      // The script may hold the engine's key. On Windows, the profile folder is what keeps it private.
      shell.write(this.#layout.script, shell.launcher(job, this.#layout.log), { isPrivate: true }),
      shell.remove(this.#layout.log),
      shell.remove(`${this.#layout.log}.old`),
      definition && shell.write(definition.path, definition.text),
      this.#manager.start(this.#layout),
    ]);
  }

  /** Stops it, and keeps it from starting at login. Its log stays. */
  async stop(): Promise<void> {
    const definition = this.#manager.definition?.(this.#layout);
    await this.#run("stop", [
      this.#manager.stop(this.#layout),
      definition && this.machine.shell.remove(definition.path),
    ]);
  }

  /** Deletes its script and logs. Stop it first. */
  async remove(): Promise<void> {
    await this.#run("remove", [this.machine.shell.remove(this.#folder)]);
  }

  async isRunning(): Promise<boolean> {
    return await this.#run("check", [this.#manager.check(this.#layout)]) !== undefined;
  }

  /** Whether its program has ended and been run again since `start`. */
  hasRestarted(): Promise<boolean> {
    return this.machine.exists(`${this.#layout.log}.old`);
  }

  /** The end of its log, or of the one before when this run has said nothing yet. */
  async logTail(lines: number): Promise<string> {
    const tail = (path: string) => this.#run("read the log of", [this.machine.shell.tail(path, lines)]);
    return (await tail(this.#layout.log) || await tail(`${this.#layout.log}.old`) || "").trimEnd();
  }

  #run(verb: string, steps: (string | undefined)[]): Promise<string | undefined> {
    return this.machine.run(`${verb} the ${this.role}`, steps.filter(Boolean).join("\n"));
  }
}

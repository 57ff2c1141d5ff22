import { join } from "node:path";
import { MercuryError } from "../../protocol/errors.ts";
import { storedCredentials } from "../../settings/credentials.ts";
import type { Settings } from "../../settings/settings.ts";
import { lockHolder, tryLock } from "../../workspace/lock.ts";
import type { Place } from "../../workspace/place.ts";
import { ensureConfigHome } from "../../workspace/project.ts";
import { type Box, boxNamed, saveServing, type Serving } from "./boxes.ts";
import type { Activity, Address, Engine } from "./engines/engine.ts";
import { ENGINES } from "./engines/engines.ts";
import { Machine } from "./machine.ts";
import { Service } from "./services/service.ts";

const lockOf = (name: string, { configHome }: Place) => join(configHome, `host-${name}.lock`);

/** Does some work on a box as it stands now, while no other process may change it. */
export async function changingBox<Result>(name: string, place: Place, work: (box: Box) => Promise<Result>) {
  boxNamed(name, place);
  ensureConfigHome(place);
  const lock = tryLock(lockOf(name, place));
  if ("heldBy" in lock) {
    throw new MercuryError(`Cannot change the box "${name}": process ${lock.heldBy} is at work on it; wait for that`);
  }
  try {
    return await work(boxNamed(name, place));
  } finally {
    lock.release();
  }
}

export const isBeingChanged = (name: string, place: Place) => lockHolder(lockOf(name, place)) !== undefined;

/** One model on one box: its services, and the endpoint by which sessions know it. */
export class Hosting {
  readonly engine: Engine;
  readonly address: Address;
  /** As `--model` takes it. */
  readonly modelId: string;
  readonly service: Service;
  readonly tunnel: Service | undefined;

  constructor(readonly box: Box, readonly serving: Serving, private readonly place: Place) {
    this.engine = ENGINES[serving.engine];
    this.address = { url: `http://127.0.0.1:${serving.port}`, place };
    this.modelId = `${this.#family}/${serving.model}`;
    this.service = new Service(new Machine(box, place), box.name, "engine", serving.site);
    this.tunnel = serving.tunnel && new Service(Machine.here(place), box.name, "tunnel", serving.tunnel);
  }

  /** Throws when the box has nothing set up. `action` follows the word "Cannot". */
  static of(box: Box, action: string, place: Place): Hosting {
    if (box.serving && box.serving.state !== "uninstalled") return new Hosting(box, box.serving, place);
    throw new MercuryError(`Cannot ${action} ${box.name}: nothing is set up there; run mercury host start ${box.name}`);
  }

  /** Undefined when the engine does not answer. */
  activity(): Promise<Activity | undefined> {
    const stored = storedCredentials(this.place).read()[this.#family];
    const key = stored?.kind === "key" ? stored.key : undefined;
    return this.engine.activity(this.serving.model, { ...this.address, key }).catch(() => undefined);
  }

  /** The variable that gives the engine its key. The key is made once, so that open sessions outlive a restart. */
  async keyEnv(): Promise<Record<string, string>> {
    const { keyVariable } = this.engine;
    if (!keyVariable) return {};
    let key: string = crypto.randomUUID();
    await storedCredentials(this.place).update(this.#family, (stored) => {
      if (stored?.kind === "key") key = stored.key;
      return { kind: "key", key };
    });
    return { [keyVariable]: key };
  }

  async forgetKey(): Promise<void> {
    await storedCredentials(this.place).set(this.#family, undefined);
  }

  record(state: Serving["state"]): Promise<void> {
    return saveServing(this.box.name, { ...this.serving, state }, this.place);
  }

  /** Shows it to every session that shares the config home. */
  async publish(settings: Settings): Promise<void> {
    const { model, engine, contextWindow } = this.serving;
    const endpoint = { baseUrl: `${this.address.url}/v1`, dialect: engine, models: [model] };
    await settings.edit<object>("user", this.#setting, (old) => ({ label: this.box.name, ...old, ...endpoint }));
    // Ollama takes its window from each request, which would otherwise be sized for this computer's memory.
    if (engine === "ollama") {
      await settings.edit("user", ["models", this.modelId, "contextWindow"], () => contextWindow);
    }
    await this.record("running");
  }

  /** Stops it all. The endpoint goes first, so that sessions never pick a model that is not there. */
  async stop(settings: Settings, state: Serving["state"]): Promise<void> {
    await settings.edit("user", this.#setting, () => undefined);
    await this.tunnel?.stop();
    await this.record("failed");
    await this.service.stop();
    await this.record(state);
  }

  get #family(): string {
    return `compat/box-${this.box.name}`;
  }

  get #setting(): string[] {
    return ["compatProvider", `box-${this.box.name}`];
  }
}

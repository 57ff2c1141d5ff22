// What the checks of one certificate share. Any part may be broken, so each is opened when a check first asks for it.
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Agent } from "../../agent/agent.ts";
import { type Guard, openGuard } from "../../permissions/guard.ts";
import { attempt, MercuryError } from "../../protocol/errors.ts";
import { forever } from "../../protocol/waiting.ts";
import type { ProviderContext } from "../../providers/family.ts";
import { providerContext } from "../../providers/provider-context.ts";
import { openSettings, type Settings, type SettingsOptions } from "../../settings/settings.ts";
import { childEnv } from "../../tools/child-env.ts";
import { git } from "../../workspace/git.ts";
import { type Env, type Place, placeOf } from "../../workspace/place.ts";
import { gitRoot } from "../../workspace/project.ts";
import { type Provenance, provenance } from "../install/provenance.ts";

/** The session that asks, when one does. */
export interface LiveSession {
  agent: Agent;
  options: Pick<SettingsOptions, "config" | "layers">;
}

export interface Head {
  sha: string | null;
  branch: string | null;
  /** Whether tracked files have changed. */
  dirty: boolean | null;
}

export const NO_HEAD: Head = { sha: null, branch: null, dirty: null };

/** A check cannot look, because of a fault that another check reports. */
export class Blocked extends MercuryError {
  constructor(readonly checkId: string, reason: string) {
    super(reason);
  }
}

export class HealthContext {
  /** All that settings and the features that read them have complained of so far. */
  readonly warnings: string[] = [];
  readonly timeUp: Promise<undefined>;
  #settings: Settings | undefined;
  #provenance: Provenance | undefined;
  #head: Promise<Head> | undefined;

  /** `signal` aborts when the checks' time is up. */
  constructor(readonly place: Place, readonly signal: AbortSignal, readonly session?: LiveSession) {
    this.timeUp = forever(signal).catch(() => undefined);
  }

  /** The place, for a check that reads beneath the user's home. */
  get housed(): Place {
    const { cwd, env, platform } = this.place;
    if (attempt(() => placeOf(cwd, env, platform))) return this.place;
    throw new Blocked("config-home", "the home folder is not known");
  }

  /** The settings as they are on disk now, even in a session. Throws what a launch would. */
  openSettings(): Settings {
    const { agent, options: { config, layers } = {} } = this.session ?? {};
    const isPipe = config && attempt(() => statSync(resolve(this.place.cwd, config)).isFIFO());
    return this.#settings ??= openSettings(this.housed, {
      config: isPipe ? undefined : config,
      layers,
      trust: agent?.settings.trusted,
      warn: (text) => this.warnings.includes(text) || this.warnings.push(text),
    });
  }

  /** The permissions that a new session would have. Throws what a launch would. */
  openGuard(): Guard {
    const { place } = this;
    const scratch = join(place.configHome, "scratch");
    return openGuard({ place, settings: this.openSettings(), scratch, interactive: false });
  }

  get settings(): Settings {
    return this.#needingSettings(() => this.openSettings());
  }

  get guard(): Guard {
    return this.session?.agent.guard ?? this.#needingSettings(() => this.openGuard());
  }

  get providers(): ProviderContext {
    return providerContext(this.place, this.settings);
  }

  /** The environment of the programs that a session's tools run. */
  get childEnv(): Env {
    return childEnv(this.place.env, attempt(() => this.settings.values) ?? {}, false);
  }

  get provenance(): Provenance {
    return this.#provenance ??= provenance(this.place);
  }

  /** Rejects in git's own words. */
  head(): Promise<Head> {
    return this.#head ??= this.#readHead();
  }

  /** The warnings that open with a prefix, without it. */
  warningsOf(prefix: string): string[] {
    return this.warnings.filter((text) => text.startsWith(prefix)).map((text) => text.slice(prefix.length));
  }

  #needingSettings<Value>(open: () => Value): Value {
    try {
      return open();
    } catch (error) {
      throw error instanceof Blocked ? error : new Blocked("settings", "the settings cannot be read");
    }
  }

  async #readHead(): Promise<Head> {
    if (!gitRoot(this.place.cwd)) return NO_HEAD;
    const words = ["status", "--porcelain=v2", "--branch", "--untracked-files=no", "--no-ahead-behind"];
    const status = await git(this.place, words, { signal: this.signal });
    const header = (name: string) => new RegExp(`^# branch\\.${name} ([^(].*)`, "m").exec(status)?.[1] ?? null;
    return { sha: header("oid"), branch: header("head"), dirty: /^[^#\n]/m.test(status) };
  }
}

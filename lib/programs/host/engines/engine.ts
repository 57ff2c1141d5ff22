import type { Place } from "../../../workspace/place.ts";
import type { Disk } from "../../bank/verify.ts";
import type { HostContext } from "../guide.ts";
import type { Machine, Program } from "../machine.ts";
import type { Recipe } from "../recipe-table.ts";
import type { Job } from "../shells/shell.ts";

/** Where a recipe's weights belong on a box. */
export interface WeightsFolder {
  recipe: Recipe;
  machine: Machine;
  disk: Disk;
  bank: string;
  /** The model's own folder. */
  folder: string;
}

/** A command that installs an engine, on the systems that have the program which it needs. */
export interface Remedy {
  systems: readonly string[];
  needs: Program;
  line: string;
}

/** What a running engine says of itself. */
export interface Activity {
  slots?: { busy: number; total: number };
  tokensPerSecond?: number;
  loaded?: boolean;
}

/** An engine's address on this computer. */
export interface Address {
  url: string;
  place: Place;
  key?: string;
}

/** A program that serves models. */
export interface Engine {
  label: string;
  program: Program;
  remedies: readonly Remedy[];
  homepage: string;
  /** The variable from which it takes the key that requests must carry, if it can ask for one. */
  keyVariable?: string;
  /** The files that a folder's SHA256SUMS must list for it to hold the recipe. */
  needs(recipe: Recipe): readonly string[];
  job(program: string, weights: WeightsFolder, port: number, contextWindow: number): Job;
  /** Downloads the weights, before the engine starts. */
  fetch?(weights: WeightsFolder, context: HostContext): Promise<void>;
  /** Has the running engine download them. */
  pull?(weights: WeightsFolder, address: Address, context: HostContext): Promise<void>;
  /** Loads the model, for an engine that would wait for the first request. */
  load?(model: string, address: Address, signal: AbortSignal): Promise<void>;
  /** Rejects unless this engine answers there, and is ready. */
  activity(model: string, address: Address): Promise<Activity>;
}

// The computers that can serve a model: this one, and those saved by `host add`.
import { existsSync } from "node:fs";
import { MercuryError, messageOf, UsageError } from "../../protocol/errors.ts";
import { checked } from "../../protocol/issues.ts";
import { RecordFile } from "../../settings/record-file.ts";
import type { Place } from "../../workspace/place.ts";
import { SshTarget } from "./ssh.ts";

export const THIS_COMPUTER = "this-computer";

export type EngineName = "ollama" | "llamacpp";
export type ManagerName = "systemd" | "launchd" | "task" | "detached";

/** Where a service was set up, and what keeps it running. */
export interface Site {
  home: string;
  manager: ManagerName;
}

/** What a box was last told to serve. */
export interface Serving {
  state: "starting" | "running" | "stopped" | "failed" | "uninstalled";
  recipe: string;
  engine: EngineName;
  model: string;
  contextWindow: number;
  /** A window that the user chose, which outlasts a restart. */
  wishedWindow?: number;
  /** The Bank on the box. */
  bank: string;
  /** The loopback port on this computer. */
  port: number;
  /** The loopback port on the box. */
  enginePort: number;
  site: Site;
  tunnel?: Site;
}

export interface Box {
  name: string;
  /** Absent for this computer. */
  ssh?: SshTarget;
  serving?: Serving;
}

const records = (place: Place) => new RecordFile<Omit<Box, "name">>(place, "hosts.json");

/** This computer, then the saved ones. */
export function listBoxes(place: Place): Box[] {
  return Object.entries({ [THIS_COMPUTER]: {}, ...records(place).read() }).map(([name, box]) => ({ name, ...box }));
}

export function boxNamed(name: string, place: Place): Box {
  const boxes = listBoxes(place);
  const box = boxes.find((box) => box.name === name);
  if (box) return box;
  const names = boxes.map((box) => box.name).join(", ");
  throw new UsageError(`Cannot find the box "${name}": choose one of ${names}, or save it with mercury host add`);
}

/** Saves a computer that SSH reaches, or corrects the way to one that is not in use. */
export async function addBox(name: string, target: unknown, place: Place): Promise<void> {
  const refusal = (cause: string) => new UsageError(`Cannot add the box "${name}": ${cause}`);
  if (!/^[a-z0-9-]{1,28}$/.test(name)) throw refusal("name it with 1 to 28 of a-z, 0-9 and -");
  if (name === THIS_COMPUTER) throw refusal("that name is taken; choose another");
  let ssh: SshTarget;
  try {
    ssh = checked(SshTarget, target);
  } catch (error) {
    throw refusal(messageOf(error));
  }
  if (ssh.key && !existsSync(ssh.key)) throw refusal(`there is no key at "${ssh.key}"`);
  await records(place).update(name, (old) => {
    const state = old?.serving?.state;
    if (state !== "running" && state !== "starting") return { ...(old?.ssh?.os === ssh.os && old), ssh };
    throw new MercuryError(`Cannot change the box "${name}": it is serving; run mercury host stop ${name} first`);
  });
}

export async function saveServing(name: string, serving: Serving, place: Place): Promise<void> {
  await records(place).update(name, (box) => ({ ...box, serving }));
}

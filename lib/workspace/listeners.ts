// Who listens on a port of this machine.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import process from "node:process";
import { attempt } from "../protocol/errors.ts";
import { livingGroups, processTable } from "./process-table.ts";
import { ownGroups } from "./process-tree.ts";
import { detachedPids } from "./processes.ts";

const LISTENING = "0A";

/** Whether something listens on a port, and all that does is a child of this session or in one of these process groups. */
export function isServedByChildren(port: number, groups: readonly number[]): boolean {
  if (process.platform === "win32") return false;
  const table = processTable();
  const started = new Set([...ownGroups(), ...detachedPids()]);
  const children = table.filter(({ parent, pid }) => parent === process.pid && started.has(pid));
  const living = livingGroups(table, [...groups, ...children.map(({ group }) => group)]);
  const ours = table.filter(({ group }) => living.includes(group)).map(({ pid }) => String(pid));
  const [listeners, held] = process.platform === "linux"
    ? [socketsAt(port), ours.flatMap(socketsOf)]
    : [processesAt(port), ours];
  return listeners.length > 0 && listeners.every((listener) => held.includes(listener));
}

function socketsAt(port: number): string[] {
  return ["tcp", "tcp6"].flatMap((name) => attempt(() => readFileSync(`/proc/net/${name}`, "latin1").split("\n")) ?? [])
    .map((line) => line.trim().split(/\s+/))
    .filter(([, address = "", , state]) => state === LISTENING && parseInt(address.split(":")[1]!, 16) === port)
    .map((fields) => `socket:[${fields[9]}]`);
}

function socketsOf(pid: string): string[] {
  const folder = `/proc/${pid}/fd`;
  return (attempt(() => readdirSync(folder)) ?? []).flatMap((name) =>
    attempt(() => readlinkSync(`${folder}/${name}`)) ?? []
  );
}

function processesAt(port: number): string[] {
  const { stdout } = process.getBuiltinModule("node:child_process")
    .spawnSync("/usr/sbin/lsof", ["-nPt", `-iTCP:${port}`, "-sTCP:LISTEN"], { encoding: "utf8" });
  return stdout?.match(/\d+/g) ?? [];
}

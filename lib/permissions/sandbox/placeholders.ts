// Only what exists can be mounted, so the sandbox makes folders. Those that stay empty are taken away again.
import { mkdirSync, rmdirSync } from "node:fs";
import { dirname } from "node:path";
import process from "node:process";
import { attempt } from "../../protocol/errors.ts";

const made = new Set<string>();

export function makePlaceholder(folder: string): void {
  const first = attempt(() => mkdirSync(folder, { recursive: true }));
  for (let path = folder; first && path.length >= first.length; path = dirname(path)) made.add(path);
}

export function removePlaceholder(folder: string): void {
  if (made.delete(folder)) attempt(() => rmdirSync(folder));
}

process.on("exit", () => [...made].sort((one, other) => other.length - one.length).forEach(removePlaceholder));

// Only what exists can be mounted, so the sandbox makes folders. Those that stay empty are taken away again.
import { mkdirSync, rmdirSync } from "node:fs";
import { dirname } from "node:path";
import { attempt } from "../../protocol/errors.ts";
import { atEnd, perSession } from "../../workspace/tenant.ts";

const made = perSession(() => {
  const folders = new Set<string>();
  atEnd(() =>
    [...folders].sort((one, other) => other.length - one.length).forEach((each) => attempt(() => rmdirSync(each)))
  );
  return folders;
});

export function makePlaceholder(folder: string): void {
  const first = attempt(() => mkdirSync(folder, { recursive: true }));
  for (let path = folder; first && path.length >= first.length; path = dirname(path)) made().add(path);
}

export function removePlaceholder(folder: string): void {
  if (made().delete(folder)) attempt(() => rmdirSync(folder));
}

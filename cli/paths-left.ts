import type { RewindResult } from "../lib/protocol/runner.ts";

const TITLES = {
  caches_left: "Caches and build output that stay as they are",
  changed_outside: "Changed outside the project while a command ran, and not restored",
} as const;

/** What a rewind knows to have changed and leaves alone, each kind under its title. */
export function pathsLeft({ code }: RewindResult): [title: string, paths: string[]][] {
  return Object.entries(TITLES).flatMap(([field, title]) => {
    const paths = code?.[field as keyof typeof TITLES];
    return paths ? [[title, paths]] : [];
  });
}

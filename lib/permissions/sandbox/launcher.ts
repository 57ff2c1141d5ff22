// Finds the system's sandbox program, and tries it out.
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { MercuryError } from "../../protocol/errors.ts";
import { realPath } from "../../workspace/real-path.ts";
import { isWithin, isWithinAny, locate } from "../paths/location.ts";
import { checkoutsOf } from "../paths/open-territory.ts";
import { bubblewrapArguments, bubblewrapVariants } from "./bubblewrap.ts";
import type { Plan, SandboxOptions } from "./plan.ts";
import { seatbeltArguments } from "./seatbelt.ts";

const BACKENDS = {
  linux: {
    program: "bwrap",
    remedy: "install the bubblewrap package",
    argumentsFor: bubblewrapArguments,
    variants: bubblewrapVariants,
  },
  darwin: {
    program: "sandbox-exec",
    remedy: "put /usr/bin on the PATH",
    argumentsFor: seatbeltArguments,
    variants: () => [() => []],
  },
};

/** Writing where it may shows that the sandbox starts, and failing where it may not shows that it holds. */
const TRIAL = "[ -w \"$1\" ] && ! (: > \"$2/.trial\") 2>/dev/null";

/** Gives the words that start a program under a plan. Where none do, throws the cause and its remedy. */
export function findLauncher(options: SandboxOptions): (plan: Plan, cwd?: string) => string[] {
  const { place, scratch } = options;
  if (place.platform === "win32") {
    throw new MercuryError("Windows has none that Mercury can use; start Mercury in WSL 2");
  }
  const { program, remedy, argumentsFor, variants } = BACKENDS[place.platform];
  const launcher = findOutsideProject(program, options);
  if (!launcher) throw new MercuryError(`${program} is not on the PATH; ${remedy}`);
  mkdirSync(scratch, { recursive: true, mode: 0o700 });
  const open = realPath(join(scratch, ".."), place.platform);
  const closed = realPath(scratch, place.platform);
  let cause = "";
  for (const variant of variants(scratch)) {
    const more = variant();
    const wordsFor = (plan: Plan, cwd?: string) => [launcher, ...argumentsFor(plan, cwd), ...more, "--"];
    const words = wordsFor([{ path: open, access: "write" }, { path: closed, access: "read" }]).slice(1);
    const trial = process.getBuiltinModule("node:child_process")
      .spawnSync(launcher, [...words, "/bin/sh", "-c", TRIAL, "sh", open, closed], { env: {}, encoding: "utf8" });
    if (trial.status === 0) return wordsFor;
    cause = trial.error?.message ?? (trial.stderr.trim() || "it did not stop a write");
  }
  throw new MercuryError(`${program} failed with "${cause}"; let this user create sandboxes`);
}

/** A project's own `node_modules/.bin` must not supply its jailer. */
function findOutsideProject(program: string, { place }: SandboxOptions): string | undefined {
  const at = (folder: string) => locate(folder, place.platform);
  const project = checkoutsOf(place).map(at).filter((folder) =>
    folder.length > 1 && !isWithin(at(place.userHome), folder)
  );
  return (place.env.PATH ?? "").split(":")
    .filter((folder) => folder.startsWith("/") && !isWithinAny(at(folder), project))
    .map((folder) => join(folder, program))
    .find((path) => existsSync(path));
}

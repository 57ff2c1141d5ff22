// Chooses what an executable is compiled to, and finds the start-up profiles for that.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import type { Code, Machine } from "./compile.ts";
import { recordStartup } from "./startup-profile.ts";

/** Recording these takes a whole build, so they are committed. */
export const MACHINE_CODE_PROFILES = "scripts/startup-profiles";
/** Profiles hold as the code changes, so these are recorded only when they are missing. */
const BYTECODE_PROFILES = "dist/startup-profiles";

/** Bun makes machine code only for the system that it runs on, and this is the one where all our tests run on it. */
function canMakeMachineCode(machine?: Machine): boolean {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  const isOnIt = process.platform === "linux" && process.arch === "x64" && header.glibcVersionRuntime !== undefined;
  return isOnIt && (machine === undefined || machine.name === "bun-linux-x64");
}

const filesIn = (folder: string) => readdirSync(folder).sort().map((name) => join(folder, name));

/** `isQuick` asks for the build that takes the least time to make. */
export async function bestCode(machine?: Machine, isQuick = false): Promise<{ code: Code; profiles: string[] }> {
  if (!isQuick && canMakeMachineCode(machine)) {
    return { code: "machine code", profiles: filesIn(MACHINE_CODE_PROFILES) };
  }
  if (!existsSync(BYTECODE_PROFILES)) await recordStartup("bytecode", BYTECODE_PROFILES);
  return { code: "bytecode", profiles: filesIn(BYTECODE_PROFILES) };
}

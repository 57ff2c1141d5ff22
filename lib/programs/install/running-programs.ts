import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import type { Place } from "../../workspace/place.ts";
import { runProgram } from "../../workspace/processes.ts";

function describeProcess(pid: string): string {
  try {
    return `${readFileSync(`/proc/${pid}/cmdline`, "utf8")}\n${readlinkSync(`/proc/${pid}/exe`)}`;
  } catch {
    return ""; // It has ended, or is another user's.
  }
}

/** A text that holds the path of every running program, on Linux or macOS. Throws when the system will not say. */
export async function runningPrograms(place: Place): Promise<string> {
  if (place.platform === "linux") return readdirSync("/proc").filter(Number).map(describeProcess).join("\n");
  const env = { LC_ALL: "en_US.UTF-8" };
  const { code, stdout, stderr } = await runProgram(["/bin/ps", "-axww", "-o", "command="], { cwd: "/", env });
  if (code !== 0) throw new Error(stderr);
  return stdout;
}

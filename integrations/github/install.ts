import { createHash } from "node:crypto";
import { join } from "node:path";
import { requiredInput, run } from "./job.ts";

/** Unpacks the archive that the workflow pins, and gives the executable's path. */
export async function install(folder: string): Promise<string> {
  const [url, pinned] = [requiredInput("archive-url"), requiredInput("archive-sha256").toLowerCase()];
  const response = await fetch(url).catch((error) => {
    throw new Error(`Cannot download ${url}: ${error.cause?.message ?? error.message}; check archive-url`);
  });
  if (!response.ok) throw new Error(`Cannot download ${url}: HTTP ${response.status}; check archive-url`);
  const archive = new Uint8Array(await response.arrayBuffer());
  if (createHash("sha256").update(archive).digest("hex") !== pinned) {
    throw new Error(`${url} does not match archive-sha256; compare both with the release's SHA256SUMS.txt`);
  }
  await run("tar", ["-xzf", "-"], { cwd: folder, stdin: archive });
  return join(folder, "mercury", "mercury");
}

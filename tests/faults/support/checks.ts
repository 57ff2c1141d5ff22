// What must be true after any fault.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import process from "node:process";
import { readRecords } from "../../../lib/journal/read-records.ts";
import { replay } from "../../../lib/journal/rows-of.ts";
import { journalFile } from "../../../lib/journal/store.ts";
import { parseJsonc } from "../../../lib/settings/jsonc.ts";
import { processTable } from "../../../lib/workspace/process-table.ts";
import { runRows } from "../../support/run.ts";
import { eventually } from "../../support/workbench.ts";
import { jsonLines } from "../../support/world.ts";
import { isWhole, PROJECT } from "./job.ts";

/** The lines that were printed to their end. */
export const wholeLines = (stdout) => jsonLines(stdout.slice(0, stdout.lastIndexOf("\n") + 1));

export const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .sort();

const unnumbered = ({ seq: _, ...row }) => JSON.stringify(row);

/** Progress, waits and a launch's word on its servers are not saved. Nor is a turn that failed because nothing could be. */
const isKept = (row) =>
  !["tool_update", "wait"].includes(row.type) && row.code !== "mcp_failed"
  && !/^Cannot save the session/.test(row.error?.message ?? "");

/** Every row is in the journal, in the order shown. Returns whether the session has a journal. */
export function assertShownIsSaved(world, sessionId, rows) {
  const file = journalFile(world.place(), sessionId);
  const saved = existsSync(file) ? replay(readRecords(file), sessionId) : [];
  const hasInput = saved.some(({ type }) => type === "input");
  // A session reaches the disk with its first prompt, which follows these two rows.
  const shown = rows.filter((row) => isKept(row) && (hasInput || !["session", "turn"].includes(row.type)));
  const wanted = new Set(shown.map(unnumbered));
  assert.deepEqual(saved.map(unnumbered).filter((row) => wanted.has(row)), shown.map(unnumbered));
  return saved.length > 0;
}

/** The session goes on with a request that a provider accepts, and that holds every result that was shown. */
export async function assertResumes(world, model, sessionId, rows) {
  const { code, stderr, outcome } = await runRows(world, model, ["Carry on", "-r", sessionId]);
  assert.deepEqual([code, outcome?.answer], [0, "Carried on."], stderr + JSON.stringify(outcome));
  const request = model.requests.at(-1);
  assert.deepEqual([...request.objections()], []);
  const sent = new Set(request.messages.map(({ callId }) => callId));
  assert.deepEqual(rows.filter(({ type, call_id }) => type === "tool_result" && !sent.has(call_id)), []);
}

/** Each file of the project is one whole version, and each JSON file of the config home parses. */
export function assertFilesAreWhole(world) {
  assert.deepEqual(Object.keys(PROJECT).filter((file) => !isWhole(world.read(file))), []);
  if (!existsSync(world.configHome)) return;
  for (const file of filesUnder(world.configHome).filter((name) => /\.(json|label)$/.test(name))) {
    const text = readFileSync(join(world.configHome, file), "utf8");
    assert.notDeepEqual(parseJsonc(text, file), {}, file);
  }
}

export function assertNoStrayFiles(world) {
  assert.deepEqual(filesUnder(world.project), Object.keys(PROJECT).sort());
  assert.deepEqual(filesUnder(world.home).filter((file) => /tmp$|\.bak$/.test(file)), []);
}

function processesIn(world) {
  return processTable().map(({ pid }) => pid).filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "utf8").includes(`HOME=${world.home}\0`);
    } catch {
      return false;
    }
  });
}

export async function assertNoProcessIsLeft(world) {
  await eventually(() => processesIn(world).length === 0).catch(() => {});
  const left = processesIn(world);
  const commands = left.map((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " "));
  for (const pid of left) process.kill(pid, "SIGKILL");
  assert.deepEqual(commands, []);
}

/** The facts on every page of the project's memory. */
export const memoryText = (world) =>
  filesUnder(world.home)
    .filter((file) => /library.*\.md$/.test(file))
    .map((file) => readFileSync(join(world.home, file), "utf8"))
    .join("");

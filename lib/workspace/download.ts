import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname } from "node:path";
import { MercuryError, messageOf } from "../protocol/errors.ts";
import { http } from "./http.ts";
import type { Env } from "./place.ts";
import { renamePatiently } from "./rename-patiently.ts";

export interface Progress {
  received: number;
  /** Absent when the server does not say. */
  total?: number;
}

export interface Download {
  url: string;
  /** Where the file goes. Nothing appears there until it is whole and verified. Hold a lock on it. */
  path: string;
  /** In hex. */
  sha256: string;
  env: Env;
  onProgress?(progress: Progress): void;
}

const SILENCE_MS = 60_000;
const MAX_FRUITLESS_ATTEMPTS = 3;
const PARTIAL_CONTENT = 206;
const RANGE_NOT_SATISFIABLE = 416;

const sizeOf = (path: string) => fs.statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** The SHA-256 of a file of any size, in hex. */
export async function fileDigest(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of fs.createReadStream(path, { highWaterMark: 1024 * 1024 })) hash.update(chunk);
  return hash.digest("hex");
}

/** Fetches a file and checks its digest. It resumes after a cut connection, and where an earlier process stopped. */
export async function download(job: Download): Promise<void> {
  const { url, path } = job;
  const wanted = job.sha256.toLowerCase();
  if (fs.existsSync(path) && await fileDigest(path) === wanted) return;

  const partial = `${path}.part`;
  const resumed = sizeOf(partial) > 0;
  fs.mkdirSync(dirname(path), { recursive: true });
  await fetchRest(job, partial);
  const found = await fileDigest(partial);
  if (found === wanted) return renamePatiently(partial, path);

  fs.rmSync(partial);
  // What was left from last time may have been the start of another file.
  if (resumed) return download(job);
  throw new MercuryError(`Cannot use the download of "${url}": its SHA-256 is ${found}, not ${wanted}; try again`);
}

/** Keeps trying for as long as the attempts get further. */
async function fetchRest(job: Download, partial: string): Promise<void> {
  let furthest = sizeOf(partial);
  for (let fruitless = 1;; fruitless++) {
    try {
      return await appendFromServer(job, partial);
    } catch (cause) {
      if (cause instanceof MercuryError) throw cause;
      if (sizeOf(partial) > furthest) [furthest, fruitless] = [sizeOf(partial), 0];
      if (fruitless < MAX_FRUITLESS_ATTEMPTS) continue;
      const message = `Cannot download "${job.url}": ${messageOf(cause)}; try again, and it will resume`;
      throw new MercuryError(message, "command", { cause });
    }
  }
}

async function appendFromServer({ url, env, onProgress }: Download, partial: string): Promise<void> {
  const start = sizeOf(partial);
  const stalled = new AbortController();
  const response = await http(env).get(url, {
    headers: start > 0 ? { range: `bytes=${start}-` } : {},
    signal: stalled.signal,
    timeout: SILENCE_MS,
    throwHttpErrors: false,
  });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    if (response.status === RANGE_NOT_SATISFIABLE && start > 0) return;
    throw new MercuryError(`Cannot download "${url}": the server answered ${response.status}; check the address`);
  }

  let received = response.status === PARTIAL_CONTENT ? start : 0;
  const length = response.headers.get("content-length");
  const total = length ? received + Number(length) : undefined;
  const file = fs.openSync(partial, received > 0 ? "a" : "w");
  const watch = () => setTimeout(() => stalled.abort(new Error("the server went silent")), SILENCE_MS);
  let watchdog = watch();
  try {
    for await (const chunk of response.body) {
      clearTimeout(watchdog);
      watchdog = watch();
      fs.writeFileSync(file, chunk);
      onProgress?.({ received: received += chunk.length, total });
    }
  } finally {
    clearTimeout(watchdog);
    fs.closeSync(file);
  }
}

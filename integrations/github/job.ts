// What the runner tells an action. The runner installs no packages, so this folder uses only Node's own.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import process from "node:process";
import { promisify } from "node:util";

export interface PullRequest {
  number: number;
  title: string;
  body: string | null;
  base: { sha: string };
  head: { sha: string };
}

export const input = (name: string): string => process.env[`INPUT_${name.toUpperCase()}`]?.trim() ?? "";

/** The runner does not enforce `required`. */
export function requiredInput(name: string): string {
  if (!input(name)) throw new Error(`The input ${name} is empty; set it under "with"`);
  return input(name);
}

export function pullRequest(): PullRequest {
  const { pull_request } = JSON.parse(readFileSync(process.env.GITHUB_EVENT_PATH!, "utf8"));
  if (pull_request) return pull_request;
  throw new Error(`The event ${process.env.GITHUB_EVENT_NAME} has no pull request; use pull_request_target`);
}

/** An error never quotes a line, which may be a key. */
export function variables(): Record<string, string> {
  const lines = requiredInput("variables").split("\n").map((line) => line.trim()).filter(Boolean);
  return Object.fromEntries(lines.map((line, index) => {
    const [, name, value] = /^([A-Za-z_]\w*)=(.*)$/.exec(line) ?? [];
    if (!name) throw new Error(`Line ${index + 1} of the input variables is not NAME=value`);
    if (value) return [name, value];
    const remedy = "check the secret's name, and use pull_request_target: pull_request gives a fork no secrets";
    throw new Error(`Line ${index + 1} of the input variables has no value; ${remedy}`);
  }));
}

interface RunOptions {
  cwd: string;
  env?: Record<string, string>;
  stdin?: string | Uint8Array;
}

/** Runs a program with no shell, and with none of the job's variables but PATH. Nothing that it prints is logged. */
export async function run(program: string, words: string[], { cwd, env, stdin }: RunOptions): Promise<string> {
  const running = promisify(execFile)(program, words, {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    maxBuffer: Infinity,
  });
  // A program that ends without reading it all says why by its exit.
  running.child.stdin!.on("error", () => {}).end(stdin);
  return (await running).stdout;
}

/** The runner obeys commands in any line of the log, so text from elsewhere goes only inside one of ours. */
export function log(level: "notice" | "error", text: string): void {
  console.log(`::${level}::${text.replace(/[%\r\n]/g, encodeURIComponent).replace(/\p{Cc}/gu, "")}`);
}

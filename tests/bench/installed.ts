import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const PEERS = join(tmpdir(), "peers");

/** npm's install scripts are off, since some start the program. */
const NPM_INSTALL = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"];
const CARGO_INSTALL = ["cargo", "install", "--locked", "--root"];

/** The path of a file in a pinned npm package's node_modules. */
export const installed = (spec: string, file: string) => join(folderOf(spec, NPM_INSTALL), "node_modules", file);

/** The path of a pinned crate's program. */
export const compiled = (spec: string, name: string) => join(folderOf(spec, CARGO_INSTALL), "bin", name);

/** Installs on first use. The folder appears only once it is whole. */
function folderOf(spec: string, [installer, ...words]: string[]): string {
  const folder = join(PEERS, spec.match(/[^@/]+/g)!.join("-"));
  if (existsSync(folder)) return folder;
  console.error(`Installing ${spec} in ${folder}`);
  mkdirSync(PEERS, { recursive: true });
  const unfinished = mkdtempSync(`${folder}.unfinished-`);
  try {
    execFileSync(installer!, [...words, unfinished, spec], { stdio: ["ignore", "ignore", "inherit"] });
    renameSync(unfinished, folder);
  } finally {
    rmSync(unfinished, { recursive: true, force: true });
  }
  return folder;
}

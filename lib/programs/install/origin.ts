import { runtime } from "#runtime";
import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { MANIFEST } from "./manifest.ts";
import { CURRENT } from "./versions-folder.ts";

/** `managed` is the work of `mercury install`, and `archive` a release that was only unpacked. */
export type Channel = "managed" | "homebrew" | "npm" | "archive" | "source";

export interface Origin {
  channel: Channel;
  /** The folder that holds the running program. */
  folder: string;
}

/** How the running program came to be here, judged by where it lies. */
export function originOf(): Origin {
  const folder = dirname(realpathSync(runtime.selfCommand().at(-1)!));
  return { channel: channelAt(folder), folder };
}

function channelAt(folder: string): Channel {
  const has = (path: string) => existsSync(join(folder, path));
  if (/\/Cellar\/[^/]+\/[^/]+\/(libexec|bin)$/.test(folder)) return "homebrew";
  if (has(`../${CURRENT}`)) return "managed";
  if (!has(MANIFEST)) return "source";
  return has("package.json") ? "npm" : "archive";
}

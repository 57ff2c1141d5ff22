// What can be known of the running program without the network.
import { VERSION } from "../../protocol/version.ts";
import { findProgram } from "../../workspace/find-program.ts";
import { pathsOf, type Place } from "../../workspace/place.ts";
import { checkPayload, checkSignature, type Finding, type Manifest, readManifest } from "./manifest.ts";
import { type Origin, originOf } from "./origin.ts";

export interface Provenance extends Origin {
  version: string;
  /** Holds the target, the time, the source tree and the digests. A source build has none. */
  manifest?: Manifest;
  signature: Finding;
  /** What typing `mercury` starts, if anything. */
  commandOnPath?: string;
}

const BUILT_FROM_SOURCE: Finding = { verdict: "unsigned", detail: "it was built from source" };

/** The quick facts: the signature is checked, and the files that it covers are not read. */
export function provenance(place: Place): Provenance {
  const origin = originOf();
  const manifest = readManifest(origin.folder);
  const signature = origin.channel === "source" ? BUILT_FROM_SOURCE : checkSignature(manifest);
  return { ...origin, version: VERSION, manifest, signature, commandOnPath: findProgram("mercury", place) };
}

/** The slow fact: whether every file of the running program is the one that was released. */
export async function checkOwnPayload(): Promise<Finding> {
  const { channel, folder } = originOf();
  return channel === "source" ? BUILT_FROM_SOURCE : await checkPayload(folder);
}

/** The folders on PATH. One that depends on the working folder is left out. */
export function pathFolders({ env, platform }: Place): string[] {
  const { delimiter, isAbsolute, resolve } = pathsOf(platform);
  return (env.PATH ?? env.Path ?? "").split(delimiter).filter((each) => isAbsolute(each)).map((each) => resolve(each));
}

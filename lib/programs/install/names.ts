// How versions, targets and release files are spelled.
import type { Platform } from "../../workspace/place.ts";

export const CHECKSUMS = "SHA256SUMS.txt";

/** The folder at the top of a release archive. */
export const ARCHIVE_ROOT = "mercury";

/** The target of the npm package that holds the Node bundle. */
export const NODE_TARGET = "node";

const SYSTEMS: Record<Platform, string> = { linux: "linux", darwin: "macos", win32: "windows" };

/** Such as `macos-arm64`. A build for musl adds `-musl`. */
export const targetOf = (platform: Platform, arch: string) => `${SYSTEMS[platform]}-${arch}`;

export const executableName = (platform: Platform) => (platform === "win32" ? "mercury.exe" : "mercury");

export const archiveName = (version: string, target: string) =>
  `mercury-v${version}-${target}${target.startsWith("windows") ? ".zip" : ".tar.gz"}`;

/** Whether a text is a version, and so is safe as a folder's name and in a command. */
export const isVersion = (text: string) => /^\d+\.\d+\.\d+(-[0-9A-Za-z]+(\.[0-9A-Za-z]+)*)?$/.test(text);

/** Whether one version comes after another. A release comes after its pre-releases. */
export function isNewer(version: string, than: string): boolean {
  const [[core = "", pre], [otherCore = "", otherPre]] = [version.split("-"), than.split("-")];
  const follows = (one: string, other: string) => one.localeCompare(other, "en", { numeric: true }) > 0;
  if (core !== otherCore) return follows(core, otherCore);
  return otherPre !== undefined && (pre === undefined || follows(pre, otherPre));
}

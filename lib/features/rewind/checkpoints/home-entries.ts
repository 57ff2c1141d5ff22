// The entries at the top of a home that belong to other programs, and so are never watched.
import type { Platform } from "../../../workspace/place.ts";

/** Folders that programs keep changing, or that cannot be read without a prompt or a download. */
const PRIVATE: Record<Platform, RegExp> = {
  linux: /^(\.|snap$)/,
  darwin: /^(\.|(Library|Desktop|Documents|Downloads|Movies|Music|Pictures|Dropbox)$)/,
  win32: /^(\.|AppData$|OneDrive|Dropbox$)/,
};

export const isPrivateFolder = (name: string, platform: Platform) => PRIVATE[platform].test(name);

/** Whether a file is one in which programs note what the user does, such as `.bash_history` or `.viminfo`. */
export const isActivityLog = (name: string) => /^\..*(history|hst|hsts|info|errors)$/s.test(name);

import { sep } from "node:path";

/** Whether a path is a folder or lies beneath it, by their spelling alone. */
export const contains = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

import { statfsSync } from "node:fs";
import process from "node:process";
import { attempt } from "../../../protocol/errors.ts";
import { raw } from "./raw-path.ts";

/** ext4, XFS, Btrfs, tmpfs, overlay, ZFS and F2FS. A shared or remote one changes without this kernel's knowing. */
const LOCAL = [0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010];

const byDevice = new Map<number, boolean>();

/** Whether a path, on this device, is known to lie on one of Linux's own file systems. */
export function isOnLocalDisk(path: string, device: number): boolean {
  if (process.platform !== "linux") return false;
  const type = byDevice.has(device) ? undefined : attempt(() => statfsSync(raw(path)).type);
  if (type !== undefined) byDevice.set(device, LOCAL.includes(type >>> 0));
  return byDevice.get(device) ?? false;
}

import { targetOf } from "../../lib/programs/install/names.ts";
import type { Platform } from "../../lib/workspace/place.ts";

export interface Target {
  /** As archives and npm packages spell it. */
  name: string;
  platform: Platform;
  arch: string;
  libc?: "glibc" | "musl";
}

const SYSTEMS: Pick<Target, "platform" | "libc">[] = [
  { platform: "linux", libc: "glibc" },
  { platform: "linux", libc: "musl" },
  { platform: "darwin" },
  { platform: "win32" },
];

/** Every machine that a release has an executable for. */
export const TARGETS: Target[] = SYSTEMS.flatMap((system) =>
  ["x64", "arm64"].map((arch) => {
    const name = targetOf(system.platform, arch) + (system.libc === "musl" ? "-musl" : "");
    return { name, arch, ...system };
  })
);

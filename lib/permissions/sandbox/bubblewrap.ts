import { copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { attempt } from "../../protocol/errors.ts";
import { isFile } from "../../workspace/path-kind.ts";
import type { Plan } from "./plan.ts";

/** What root needs to work with other users' files and ports. None of them can undo a mount. */
const ROOT_POWERS = "CHOWN DAC_OVERRIDE FOWNER FSETID KILL NET_BIND_SERVICE NET_RAW SETGID SETUID";

/** Graphics cards, virtual machines, sound, cameras and serial boards. Disks are left out. */
const DEVICES = /^(nvidia.*|dri|kfd|dxg|accel|kvm|snd|video\d+|tty(USB|ACM)\d+)$/;

const SSH_SETTINGS = "/etc/ssh/ssh_config.d";

/** The ways to start bubblewrap on this machine, the best first. Each is the words that follow the plan's mounts. */
export function bubblewrapVariants(scratch: string): (() => string[])[] {
  const powerless = ["--cap-drop", "ALL"];
  const asRoot = () => [...powerless, ...ROOT_POWERS.split(" ").flatMap((power) => ["--cap-add", `CAP_${power}`])];
  const asUser = () => ["--unshare-user", ...powerless, ...ownSshSettings(scratch)];
  return process.getuid?.() === 0 ? [asRoot, asUser] : [asUser];
}

/** In a user namespace root's files belong to nobody, and ssh refuses to include such a file. It is shown copies. */
function ownSshSettings(scratch: string): string[] {
  const names = (attempt(() => readdirSync(SSH_SETTINGS)) ?? []).filter((name) => isFile(join(SSH_SETTINGS, name)));
  if (names.length === 0) return [];
  const copies = join(scratch, "..", "ssh_config.d");
  attempt(() => mkdirSync(copies, { recursive: true, mode: 0o700 }));
  for (const name of names) attempt(() => copyFileSync(join(SSH_SETTINGS, name), join(copies, name)));
  return ["--ro-bind-try", copies, SSH_SETTINGS];
}

let devices: string[] | undefined;

/**
 * The arguments that have bubblewrap run a program under a plan.
 * Process ids and the network stay shared, so that a later command can reach a server, and stop it.
 */
export function bubblewrapArguments(plan: Plan, cwd?: string): string[] {
  devices ??= readdirSync("/dev").filter((name) => DEVICES.test(name)).map((name) => `/dev/${name}`);
  const mounts = plan.flatMap(({ path, access }) => {
    // A device on a mount without device access cannot be opened, so a hidden file reads as "Permission denied".
    if (access === "none") return ["--ro-bind", "/dev/null", path];
    return [access === "write" ? "--bind-try" : "--ro-bind-try", path, path];
  });
  const shown = devices.flatMap((device) => ["--dev-bind-try", device, device]);
  return ["--ro-bind", "/", "/", "--dev", "/dev", ...shown, ...mounts, ...cwd ? ["--chdir", cwd] : []];
}

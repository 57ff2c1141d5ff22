// The paths that get more care than their zone alone would give them.
import type { Platform } from "../../workspace/place.ts";
import { expandsTo, isWild } from "../wildcard.ts";
import { fold, isWithin, type Location } from "./location.ts";
import { type Reach, touchesAny } from "./pattern.ts";
import type { Territory } from "./territory.ts";

const words = (text: string) => text.trim().split(/\s+/);
const locations = (text: string) => words(text).map((path) => path.split("/"));

const SENSITIVE_FOLDERS = words(".git .vscode .idea .claude .mercury");
const SENSITIVE_FILES = words(`
  .gitconfig .gitmodules .bashrc .bash_profile .zshrc .zprofile .profile .ripgreprc .mcp.json .mercury.json .claude.json
  MERCURY.md MERCURY.local.md AGENTS.md CLAUDE.md`);

const PROTECTED_IN_HOME = locations(`
  .ssh .aws .gnupg .kube .docker .azure .config/gh .config/gcloud .netrc .pgpass .npmrc .pypirc .git-credentials`);
const PROTECTED_IN_ROOT = locations("etc/sudoers etc/sudoers.d etc/passwd etc/shadow etc/systemd");

const UNIX_TREES = "bin boot dev etc home lib lib32 lib64 opt proc root sbin srv sys usr var "
  + "usr/bin usr/include usr/lib usr/lib64 usr/local usr/sbin usr/share var/lib";
const SYSTEM_TREES: Record<Platform, Location[]> = {
  linux: locations(UNIX_TREES),
  darwin: locations(`${UNIX_TREES} applications library private system users volumes`),
  win32: [...locations("windows windows/system32 users programdata"), ["program files"], ["program files (x86)"]],
};

const STREAM = /^(dev\/(null|zero|full|u?random|tty|stdin|stdout|stderr|fd\/\d+)|proc\/self\/fd\/\d+)$/;
const WINDOWS_STREAM = /^(nul|con)$/;
const RAW_DEVICE = /^dev\/((?:[shv]|xv)d[a-z*]|nvme|mmcblk|r?disk|loop|md\d|dm-|mapper\/|nbd|mtd|k?mem$|port$)/;
const WINDOWS_RAW_DEVICE = /^\/\/[.?]\/(physicaldrive|harddisk|globalroot|volume\{[^/]*$)/;
const ENV_FILE = /^\.env(rc)?([._-].+)?$|.\.env$/;
const ENV_TEMPLATE = /(^|[._-])(example|sample|template|dist|defaults)(\.env)?$/;

/** Whether a name is one of `names`, or a wildcard that aims at one, as `.git*` does and `*` does not. */
function isOneOf(name: string, names: string[], reach: Reach, platform: Platform): boolean {
  const aims = reach.wild === true && !name.startsWith("*");
  return names.some((listed) => fold(listed, platform) === name || (aims && expandsTo(name, fold(listed, platform))));
}

/** Files that run code or steer an agent later. The folders above the workspace, and a worktree's own, do not count. */
export function isSensitive(reach: Reach, { workspace, scratch, platform }: Territory): boolean {
  const base = [scratch, ...workspace].find((folder) => isWithin(reach.location, folder));
  const names = reach.location.slice(base?.length ?? 0);
  const isFolder = (name: string, depth: number) =>
    isOneOf(name, SENSITIVE_FOLDERS, reach, platform) && !(name === ".mercury" && names[depth + 1] === "worktrees");
  return names.some(isFolder) || isOneOf(names.at(-1) ?? "", SENSITIVE_FILES, reach, platform);
}

/** A `.env` file that may hold secrets, as opposed to its committed template. */
export const isEnvFileName = (name: string): boolean => ENV_FILE.test(name) && !ENV_TEMPLATE.test(name);

/** Whether a call names such a file, or aims a wildcard at one. */
export function isEnvFile(reach: Reach, platform: Platform): boolean {
  const name = reach.location.at(-1) ?? "";
  return isEnvFileName(name) || isOneOf(name, [".env", ".envrc"], reach, platform);
}

/** Keys, logins and accounts, which change only under a rule that names them. */
export function isProtected(reach: Reach, { homes }: Territory): boolean {
  const inHomes = homes.flatMap((home) => PROTECTED_IN_HOME.map((names) => [...home, ...names]));
  return touchesAny([...inHomes, ...PROTECTED_IN_ROOT], reach);
}

/** Something like `/dev/null`, which is not a file to read or overwrite. */
export function isStream(location: Location, platform: Platform): boolean {
  if (platform !== "win32") return STREAM.test(location.join("/"));
  return WINDOWS_STREAM.test(location.at(-1) ?? "") || STREAM.test(location.slice(1).join("/"));
}

export function isRawDevice(location: Location, platform: Platform): boolean {
  return (platform === "win32" ? WINDOWS_RAW_DEVICE : RAW_DEVICE).test(location.join("/"));
}

/** Whether deleting all beneath a path would empty the root, a home or a system tree. */
export function isVital({ location, wild }: Reach, { homes, platform }: Territory): boolean {
  const names = [...location];
  while (wild && /^\*+$/.test(names.at(-1) ?? "")) names.pop();
  const root = platform === "win32" ? names.slice(0, 1) : [];
  const trees = SYSTEM_TREES[platform].map((tree) => [...root, ...tree]);
  const isSame = (name: string, other = "") => name === other || (wild === true && expandsTo(name, other));
  const holds = (tree: Location) => names.length <= tree.length && names.every((name, at) => isSame(name, tree[at]));
  const [parent = "", user = ""] = names.slice(root.length);
  const isOtherHome = names.length === root.length + 2 && ["home", "users"].includes(parent) && !isWild(user);
  return isOtherHome || [...homes, ...trees].some(holds);
}

// What `--worktree` may be given, and the name that each spelling stands for.
import { UsageError } from "../../protocol/errors.ts";
import { type GitPlace, tryGit } from "../../workspace/git.ts";

const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.+-]{0,63}$/u;
/** Git refuses the first three in a branch, and Windows the rest as a folder. */
const RESERVED = /\.\.|\.$|\.lock$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;
const LINK = /^https?:\/\/[^/]+\/([^/]+\/[^/]+)\/pull\/([1-9]\d*)(?:[/?#].*)?$/;

/** A name that is all but certain to be new. */
export const freshName = () => `work-${crypto.randomUUID().slice(0, 8)}`;

/** The pull request that a name stands for: `pr-12` is origin's, and `pr-12+upstream` another remote's. */
export function pullRequestOf(name: string): { number: string; remote: string } | undefined {
  const [, number, remote = "origin"] = /^pr-([1-9]\d*)(?:\+(\w.*))?$/.exec(name) ?? [];
  return number ? { number, remote } : undefined;
}

/** The remote for `owner/name`. An origin that is a folder names no owner, and is taken to be a mirror of it. */
async function remoteFor(place: GitPlace, repository: string): Promise<string> {
  const { stdout } = await tryGit(place, ["config", "--get-regexp", "^remote\\..*\\.url$"]);
  const remotes = [...stdout.matchAll(/^remote\.(\S+)\.url (.*?)(?:\.git)?\/?$/gm)]
    .map(([, name = "", url = ""]) => ({ name, url: url.toLowerCase() }));
  const remote = remotes.find(({ url }) => url.replaceAll(":", "/").endsWith(`/${repository.toLowerCase()}`))
    ?? remotes.find(({ name, url }) => name === "origin" && /^([./\\]|file:|\w:[\\/])/.test(url));
  if (remote) return remote.name;
  throw new UsageError(`Cannot fetch a pull request of "${repository}": no remote points there; use git remote add`);
}

/** The worktree's name for a name, a `#<n>` or a pull request's link. A `/` becomes `+`. */
export async function worktreeName(place: GitPlace, given: string): Promise<string> {
  const [, repository, number] = LINK.exec(given) ?? [];
  const remote = repository && await remoteFor(place, repository);
  const spelled = remote ? `pr-${number}${remote === "origin" ? "" : `+${remote}`}` : given;
  const name = spelled.replace(/^#(?=[1-9]\d*$)/, "pr-").replaceAll("/", "+");
  if (NAME.test(name) && !RESERVED.test(name)) return name;
  const remedy = "give up to 64 letters, digits and . _ - /, or #<n>, or a pull request's link";
  throw new UsageError(`Cannot name a worktree "${given}": ${remedy}`);
}

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { type PullRequest, requiredInput, run } from "./job.ts";

/** These outrank a `.gitattributes`, with which a pull request could hide a change or show other bytes than its own. */
const ATTRIBUTES = "* !diff !filter !ident !working-tree-encoding -text\n";

export interface Layout {
  /** Holds `changes.diff` and `head/`. No file of the pull request's is at its top, where settings are looked for. */
  project: string;
  /** The AGENTS.md of the base branch, which only maintainers can change. */
  guide: string;
}

/** Writes a pull request out as plain files. Git's own folder stays outside the project, and never holds the token. */
export async function layOut({ base, head }: PullRequest, folder: string): Promise<Layout> {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository } = process.env;
  const [store, project] = [join(folder, "git"), join(folder, "review")];
  const env = {
    GIT_DIR: store,
    // The runner's own settings name filters, such as LFS, that a pull request could ask for.
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `http.${server}/.extraHeader`,
    GIT_CONFIG_VALUE_0: `Authorization: Basic ${btoa(`x-access-token:${requiredInput("token")}`)}`,
  };
  const git = (...words: string[]) => run("git", words, { cwd: folder, env });

  mkdirSync(join(project, "head"), { recursive: true });
  await git("init", "--bare", "--template=");
  mkdirSync(join(store, "info"));
  writeFileSync(join(store, "info", "attributes"), ATTRIBUTES);
  await git("remote", "add", "origin", `${server}/${repository}`);
  // By commit, since the branch may have moved after the event that a maintainer approved.
  await git("fetch", "--filter=blob:none", "--no-tags", "origin", base.sha, head.sha);
  await git("diff", "--patch-with-stat", `--output=${join(project, "changes.diff")}`, `${base.sha}...${head.sha}`);
  // A link becomes a file that holds its target's name.
  await git("-c", "core.symlinks=false", `--work-tree=${join(project, "head")}`, "checkout", "--detach", head.sha);

  const hasGuide = (await git("ls-tree", base.sha, "AGENTS.md")).startsWith("100");
  return { project, guide: hasGuide ? await git("cat-file", "blob", `${base.sha}:AGENTS.md`) : "" };
}

// Git is understood only as far as the repository lets it be: its settings and hooks can name any program.
import { realPath } from "../../../workspace/real-path.ts";
import { isOpaque } from "../../effects.ts";
import type { Call } from "../call.ts";
import type { Options } from "../options.ts";
import { PROGRAM_KEYS, repositoriesAround, runsPrograms } from "../repository.ts";
import { isAmong, isExact } from "../values.ts";

/** These change settings, and read no file of the working tree. */
const SETTERS = "init config remote branch";

/** These may change settings on the way, as `checkout --track` does. */
const ALSO_SET = "checkout switch clone fetch push worktree submodule sparse-checkout lfs";

/** Any other subcommand is an alias, a plug-in, or one that starts tools. */
const OTHERS =
  "add am apply archive bundle cherry-pick clean commit format-patch fsck gc ls-remote merge mv notes pull "
  + "rebase reflog reset restore revert rm stash symbolic-ref tag update-index update-ref";

const ANY_VERB_HOOKS = /^(post-index-change|reference-transaction)/;
const COMMITTERS = "commit merge am cherry-pick revert rebase pull";
const COMMIT_HOOKS = /^(pre|post|commit|applypatch|reference)/;
const MOVING_HOOKS = /^(post-index-change|post-checkout|reference-transaction|pre-push)/;

const PROGRAM_SETTING = new RegExp(
  `^(alias|pager|hook|lfs|include\\w*)\\.|\\.(${PROGRAM_KEYS}|hookspath|update|templatedir)(=|$)`,
  "i",
);
const PROGRAM_OPTION = /^(--(upload-pack|receive-pack|exec|template|config|strategy|ext-diff)|ext::)/;

/** Whether git, started here, could run a program that the repository names. */
function repositoryRunsPrograms(call: Call, hooks: RegExp): boolean {
  const { folder, findings } = call.site;
  const { effects, place } = findings;
  const isPlainSetting = (part?: string) =>
    effects.some((effect) => effect.kind === "command" && effect.part === part && effect.facts?.setsGit);
  const isRigged = effects.some((effect) =>
    effect.kind === "write" && /[\\/]\.git([\\/]|$)/.test(effect.path) && !isPlainSetting(effect.part)
  );
  return isRigged || !isExact(folder)
    || repositoriesAround(folder, place).some((repository) => runsPrograms(repository, hooks, place));
}

/** Whether code elsewhere in the line may have rigged the repository by now. The sandbox holds only the project's own. */
function mayBeRigged({ site: { folder, findings: { effects, place } } }: Call): boolean {
  if (!effects.some(isOpaque)) return false;
  const [own] = repositoriesAround(place.cwd, place);
  // Any folder beneath the project's may have become a repository of its own.
  return !own || ![own.top, realPath(place.cwd, place.platform)].includes(realPath(folder, place.platform));
}

/** Says which side of the sandbox a git command belongs on, and whether it may run the folder's code. */
export function judgeGitPrograms(call: Call, globals: Options, isQuery: boolean): void {
  if (call.site.remote) return;
  const { facts } = call.site;
  const [verb = "", ...args] = globals.operands;
  const isSteered = globals.has("--git-dir --work-tree --exec-path --config-env")
    || globals.values("-c").some((setting) => PROGRAM_SETTING.test(setting) && !/pager=(cat)?$/.test(setting))
    || args.some((arg) => PROGRAM_OPTION.test(arg));
  const sets = !isQuery && isAmong(verb, `${SETTERS} ${ALSO_SET}`);
  if (isSteered || !(isQuery || sets || isAmong(verb, OTHERS))) call.side = "inside";
  else if (!isQuery && verb !== "add") call.side = "outside";
  if (sets && !(verb === "config" && args.some((arg) => PROGRAM_SETTING.test(arg) || !isExact(arg)))) {
    facts.setsGit = true;
  }

  const staysHere = isAmong(verb, `${SETTERS} clone`) && !args.some((arg) => isAmong(arg, "update show prune -f -e"));
  const hooks = isAmong(verb, COMMITTERS) ? COMMIT_HOOKS : sets ? MOVING_HOOKS : ANY_VERB_HOOKS;
  if (staysHere || !(repositoryRunsPrograms(call, hooks) || mayBeRigged(call))) return;
  facts.runsFolderCode = true;
  if (!sets) call.side = "inside";
}

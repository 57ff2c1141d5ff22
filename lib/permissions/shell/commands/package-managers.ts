import type { Call, Judge, Table } from "../call.ts";
import { readInlineCode } from "../inline-code.ts";
import { Options } from "../options.ts";
import { readPackageScript } from "../task-bodies.ts";
import { UNKNOWN } from "../values.ts";
import { namesRule, publisher, type VerbTool, verbTool } from "../verb-tool.ts";
import { judgeScriptName, judgeTasks } from "./task-runners.ts";

type VerbJudge = (call: Call, rest: readonly string[]) => void;

/** For a verb that starts a program, perhaps named as a package: `npx vercel@latest`. */
const launches = (valued = ""): VerbJudge => (call, rest) => {
  const options = new Options(rest, { valued: `${valued} -c --call`, ordered: true });
  const [program, ...args] = options.operands;
  call.ruleLength = 0;
  for (const script of options.values("-c --call")) call.runsScript(script);
  if (program === undefined) return;
  const name = program.replace(/(?<=.)(@|==)[^/]*$/, "");
  call.wraps([PROGRAM_OF_PACKAGE.get(name) ?? name, ...(args[0] === "--" ? args.slice(1) : args)]);
};

const PROGRAM_OF_PACKAGE = new Map([
  ["netlify-cli", "netlify"],
  ["firebase-tools", "firebase"],
  ["aws-cdk", "cdk"],
  ["eas-cli", "eas"],
  ["@changesets/cli", "changeset"],
  ["@railway/cli", "railway"],
  ["@angular/cli", "ng"],
]);

const runsTask: VerbJudge = (call, rest) => {
  const [task, ...args] = new Options(rest, { valued: NODE_VALUED, ordered: true }).operands;
  call.ruleLength = task === undefined ? 0 : call.argv.length - args.length;
  if (task === undefined) return;
  if (task === UNKNOWN) return call.runsUnknown();
  if (/\.[cm]?[jt]sx?$/.test(task)) judgeScriptName(call, task.replace(/\.\w+$/, ""), args);
  else judgeTasks(call, [task]);
  if (/^(npm|pnpm|yarn|bun)$/.test(call.name)) readPackageScript(call, task, args);
};

/** yarn, pnpm and bun take any word that is not a verb of theirs for a script or an installed program. */
const runsTaskOrProgram: VerbJudge = (call, rest) => {
  const { ruleLength } = call;
  const argv = call.args.slice(-rest.length - 1);
  if (!OWN_VERB.test(argv[0]!)) call.runs(argv);
  if (call.name === "bun" && call.args[0] === "-e") readInlineCode(call, argv[0]!);
  readPackageScript(call, argv[0]!, rest);
  call.ruleLength = ruleLength;
};

const OWN_VERB =
  /^(i|install|add|rm|remove|link|ln|unlink|patch|test|ls|list|info|env|set|config|init|create|up|update)$/;
const NODE_VALUED = "-C -F --workspace --prefix --filter --dir --cwd --registry --tag";
const NPX_VALUED = "-p --package -w --workspace";
const UV_VALUED = "-p -w --python --with --from --extra --group --package --project --directory --env-file --index "
  + "--with-requirements";

const NODE: VerbTool = {
  valued: NODE_VALUED,
  publish: "publish|pub|unpublish|deprecate|undeprecate, dist-tag|dist-tags|tag|owner add|rm|remove, "
    + "access set|grant|revoke|public|restricted, npm publish, npm tag add|remove",
};

const runsOwnScript = (task: string): VerbJudge => (call, rest) => readPackageScript(call, task, rest);

const NODE_VERBS = {
  "run|run-script|rum|urn": runsTask,
  "exec|x|dlx": launches(NPX_VALUED),
  "test|t": runsOwnScript("test"),
  "start": runsOwnScript("start"),
};

const inWorkspace: VerbJudge = (call, rest) => {
  const { operands } = new Options(rest, { valued: "--from --include --exclude -j", ordered: true });
  call.runs([call.name, ...operands]);
};

const python = (publish: string) =>
  verbTool({ valued: "-C --directory --project", publish, verbs: { "run": launches(UV_VALUED) } });

const launcher = (valued: string): Judge => (call) => launches(valued)(call, call.args);

export const PACKAGE_MANAGERS: Table = {
  "npm": verbTool({ ...NODE, valued: `${NODE_VALUED} -w`, queries: "ls, list, why, explain", verbs: NODE_VERBS }),
  "pnpm yarn bun": verbTool({
    ...NODE,
    verbs: {
      "workspace *, workspaces foreach, recursive": inWorkspace,
      "workspaces run": runsTask,
      ...NODE_VERBS,
      "*": runsTaskOrProgram,
    },
  }),
  "npx pnpx bunx": launcher(NPX_VALUED),
  "corepack": launcher(""),
  "deno": verbTool({
    publish: "publish, deploy",
    verbs: { "task|run": runsTask, "eval": (call, rest) => readInlineCode(call, rest.at(-1) ?? "") },
  }),
  "lerna": verbTool({
    publish: "publish, version",
    rehearsal: "--no-push",
    verbs: { run: runsTask, exec: launches("--scope") },
  }),
  "changeset jsr ovsx vsce pkg-pr-new": verbTool({ publish: "publish, unpublish" }),
  "semantic-release release-it np": publisher("-d --preview"),
  "pip": verbTool({
    queries: "list, show, freeze, check",
    acts: "-o -u --outdated --uptodate --python",
    writes: "--log",
    fills: "-t --target",
  }),
  "uv": verbTool({
    valued: "--directory --project",
    publish: "publish",
    queries: "pip list|show|freeze|tree",
    acts: "--outdated -p --python",
    verbs: { "run, tool run": launches(UV_VALUED), "pip|tool|python *": namesRule },
  }),
  "uvx": launcher(UV_VALUED),
  "poetry pdm hatch rye flit maturin": python("publish, upload"),
  "pipenv pipx pixi": python("upload"),
  "conda mamba micromamba": verbTool({ verbs: { run: launches("-n -p --name --prefix --cwd") } }),
  "twine anaconda devpi conan luarocks cabal stack": verbTool({ publish: "upload" }),
  "cargo cross": verbTool({
    publish: "publish, yank, owner, workspaces|ws publish",
    rehearsal: "-n --list",
    fills: "--target-dir",
    verbs: {
      release: (call, rest) =>
        rest.some((arg) => arg === "-x" || arg === "--execute") && call.hazard("publish", "release"),
      "make|xtask": runsTask,
    },
  }),
  "go": verbTool({
    writes: "-o -coverprofile",
    queries: "env",
    acts: "-w -u",
    verbs: { run: (call, [path = "", ...args]) => judgeScriptName(call, path, args) },
  }),
  "goreleaser": (call) => {
    const isLocal = call.args.some((arg) =>
      /^(build|check|init|healthcheck|--snapshot|--skip[-=].*publish.*|--help)$/.test(arg)
    );
    if (!isLocal) call.hazard("publish");
  },
  "gem": verbTool({ publish: "push, yank, owner", queries: "list", acts: "-r --remote -b --both" }),
  "bundle bundler": verbTool({ verbs: { exec: launches() } }),
  "composer": verbTool({
    verbs: {
      "run|run-script": runsTask,
      "exec": launches(),
      "deploy|release|publish": (call) => call.hazard("publish"),
    },
  }),
  "dotnet": verbTool({ publish: "nuget push|delete", fills: "-o --output" }),
  "nuget choco cachix buf oras": verbTool({ publish: "push, delete" }),
  "mix rebar3 gleam": verbTool({ publish: "hex.publish|hex.retire|publish, hex publish" }),
  "dart flutter pub": verbTool({ publish: "pub publish, publish", rehearsal: "-n" }),
  "pod": verbTool({ publish: "trunk push|delete|deprecate, repo push" }),
  "swift": verbTool({ publish: "package-registry publish" }),
  "lein": verbTool({ publish: "deploy, release" }),
  "hf huggingface-cli": verbTool({ publish: "upload*, repo create|delete" }),
  "jfrog jf": verbTool({ publish: "rt upload|u|delete|del|build-publish|bp" }),
  "ollama": verbTool({ publish: "push" }),
  "snapcraft": verbTool({ publish: "upload, release, push, promote" }),
  "dput": publisher("-s --simulate"),
  "brew": verbTool({ queries: "list" }),
  "apt apt-get apt-cache dnf yum zypper apk": verbTool({}),
  "mise rtx asdf rbenv pyenv volta fnm": verbTool({
    verbs: {
      "exec|x": (call, rest) => launches()(call, rest.slice(rest.indexOf("--") + 1)),
      "run": (call, rest) => (call.name === "volta" ? launches("--node --npm") : runsTask)(call, rest),
    },
  }),
  "rustup": verbTool({ queries: "toolchain list", verbs: { "run *": launches() } }),
  "direnv": verbTool({ verbs: { "exec *": launches() } }),
  "nix nix-shell": (call) => {
    const start = call.args.findIndex((arg) => /^(-c|--command|--run)$/.test(arg));
    const command = call.args.slice(start + 1);
    call.ruleLength = 0;
    if (start >= 0 && call.name === "nix") call.wraps(command);
    else if (start >= 0) call.runsScript(command[0] ?? UNKNOWN);
  },
};

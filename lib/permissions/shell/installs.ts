// Package managers at work outside the project: on a virtual environment, or on what the whole machine shares.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt } from "../../protocol/errors.ts";
import { findProgram } from "../../workspace/find-program.ts";
import { realPath } from "../../workspace/real-path.ts";
import type { Call } from "./call.ts";
import { isAmong, isExact } from "./values.ts";
import { findVerb } from "./verb-tool.ts";

const NODE_CHANGES = "i|install|add|rm|remove|uninstall|up|update|upgrade";
const CONDA = "install|create|remove|uninstall|update|clean|config, env create|update|remove";
const VERSIONS = "install|uninstall|global|rehash|plugin|default|alias";

/** The verbs with which each one installs for the user or the machine, or changes its own settings there. */
const SHARED_VERBS: Record<string, string> = {
  npm: "link|login|logout, config set|delete",
  pnpm: "link|setup|env, config set|delete",
  yarn: "link|global, config set",
  corepack: "enable|disable|prepare|install",
  pip: "install|uninstall, config set|unset",
  pipx: "install|uninstall|upgrade|inject",
  uv: "tool|python install|uninstall|upgrade",
  poetry: "config|self",
  conda: CONDA,
  mamba: CONDA,
  micromamba: CONDA,
  cargo: "install|uninstall",
  rustup: "install|update|default|override, toolchain|target|component add|install|remove|uninstall",
  go: "install",
  gem: "install|uninstall|update",
  bundle: "install|update|add",
  composer: "global",
  dotnet: "tool|workload install|update",
  ...Object.fromEntries("mise asdf pyenv rbenv volta fnm".split(" ").map((name) => [name, VERSIONS])),
};

/** Where those put programs and libraries, under a home. */
const INSTALL_FOLDERS = ".local/bin .local/lib .local/share .cargo go/bin .gem .bun .npm-global Library/Python";

/** An argument that has the installer build and run code from this machine, not from a registry. */
const LOCAL_SOURCE = /^(\.|\/|file:|(-[er]|--(editable|requirement|path))(=|$))|\.(whl|tgz|tar\.gz|gem)$/;

export const isEnvironment = (folder: string) => existsSync(join(folder, "pyvenv.cfg"));

/** The virtual environment that a path is, or whose `bin` holds it. */
function environmentAt(path: string): string | undefined {
  return [path, ...basename(dirname(path)) === "bin" ? [dirname(dirname(path))] : []].find(isEnvironment);
}

/** Opens the virtual environments that a program is from, is pointed at, or makes. */
export function judgeEnvironments(call: Call, family: string): void {
  const paths = call.argv.map((word) => word.replace(/^--?[\w-]+=/, "")).filter((word) => word.includes("/"));
  const named = [...paths.slice(0, 8), call.variable("VIRTUAL_ENV") ?? []].flat().map((path) => call.resolve(path));
  call.opens(named.filter(isExact).flatMap((path) => environmentAt(path) ?? []));
  if (!isAmong(family, "venv virtualenv") && !(family === "uv" && call.args[0] === "venv")) return;
  const folder = call.resolve(call.options({ valued: "-p --python --prompt" }).operands.at(-1) ?? ".");
  const isUnused = !existsSync(folder) || attempt(() => readdirSync(folder))?.length === 0;
  if (isExact(folder) && isUnused && paths.length > 0) call.opens([folder]);
}

/** Packages from a registry are installed unconfined. Local code is built confined, with the destinations open. */
export function judgeSharedInstall(call: Call, family: string): void {
  const { args } = call;
  const has = (flags: string) => args.some((arg) => isAmong(arg, flags));
  const isShared = (Object.hasOwn(SHARED_VERBS, family) && findVerb(args, SHARED_VERBS[family]))
    || (isAmong(family, "npm pnpm bun") && has("-g --global --location=global") && findVerb(args, NODE_CHANGES))
    || (family === "uv" && has("--system") && args[0] === "pip")
    || (family === "go" && args[0] === "env" && has("-w -u"));
  if (!isShared) return;
  const { place, effects } = call.site.findings;
  const starter = call.site.interpreter ?? call.argv[0]!;
  const program = findProgram(starter.includes("/") ? call.resolve(starter) : starter, place);
  const isActivated = effects.some((effect) => effect.kind === "command" && /\/activate\b/.test(effect.text));
  if (family === "pip" && (isActivated || (program && environmentAt(program)))) return;

  const isBare = family === "bundle" || /^(i|install|link)$/.test(call.options().operands.join(" "));
  if (!isBare && !args.some((arg) => LOCAL_SOURCE.test(arg) || !isExact(arg.replace(/\[.*\]/, "")))) {
    call.side = "outside";
  }
  const prefix = program ? dirname(dirname(join(realPath(dirname(program)), "_"))) : "/";
  const prefixes = ["/", "/usr", place.userHome].includes(prefix) ? ["/usr/local", "/var/lib/gems"] : [prefix];
  const inHome = INSTALL_FOLDERS.split(" ").map((name) => join(place.userHome, name));
  call.opens(
    [...prefixes, ...inHome].filter((folder) =>
      existsSync(folder) || existsSync(dirname(folder)) && /\/(bin|lib)$/.test(folder)
    ),
  );
}

// The shell text behind a package script, a make target or a script file. Reading it only adds asks.
import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt } from "../../protocol/errors.ts";
import { statsOf } from "../../workspace/path-kind.ts";
import { readText } from "../../workspace/read-text.ts";
import { expandsTo } from "../wildcard.ts";
import type { Call } from "./call.ts";
import { foldersAbove } from "./disk.ts";
import { recipesOf } from "./makefile.ts";
import type { Options } from "./options.ts";
import { isExact, shown } from "./values.ts";

const MAX_SCRIPTS = 50;
const MAX_SCRIPT_BYTES = 32_000;
const MAX_MANIFEST_BYTES = 500_000;

const NOT_A_SHELLS = /^#!(?!.*sh\b)|\0/;

/** The text that the line has put in a file, or else what is on disk. */
function textOf(call: Call, path: string, maxBytes: number): string | undefined {
  const { findings, remote } = call.site;
  if (remote || !isExact(path)) return undefined;
  const stats = statsOf(path);
  const onDisk = () => (stats?.isFile() && stats.size <= maxBytes ? attempt(() => readText(path)) : undefined);
  return (findings.textOf(path) ?? onDisk())?.replaceAll("\r\n", "\n");
}

/** `argv` starts with the script's path, which in a loop may be a wildcard. */
export function readShellScript(call: Call, argv: readonly string[]): void {
  const path = call.resolve(argv[0] ?? "");
  const [folder, pattern] = [dirname(path), shown(basename(path))];
  const names = isExact(path)
    ? [pattern]
    : (attempt(() => readdirSync(folder)) ?? []).filter((name) => expandsTo(pattern, name));
  for (const name of names.slice(0, MAX_SCRIPTS)) {
    const script = textOf(call, join(folder, name), MAX_SCRIPT_BYTES);
    if (script && !NOT_A_SHELLS.test(script)) call.site.readScript(script, call.site, argv, name);
  }
}

/** Reads a script of the nearest package.json, with those that run before and after it. */
export function readPackageScript(call: Call, task: string, args: readonly string[] = []): void {
  const options = call.options({ valued: "-C --prefix --dir --cwd -w --workspace -F --filter" });
  const start = call.resolve(options.value("-C --prefix --dir --cwd") ?? ".");
  if (!isExact(start)) return;
  const member = options.value("-w --workspace -F --filter");
  const members = member ? ["", "packages", "apps"].map((group) => join(start, group, member)) : undefined;
  for (const folder of members ?? foldersAbove(start, call.site.findings.place.platform)) {
    const manifest = textOf(call, join(folder, "package.json"), MAX_MANIFEST_BYTES);
    if (manifest === undefined) continue;
    const scripts = attempt(() => JSON.parse(manifest).scripts) ?? {};
    if (typeof scripts[task] !== "string") return;
    for (const name of [`pre${task}`, task, `post${task}`].filter((name) => typeof scripts[name] === "string")) {
      const passed = name === task ? args.filter((arg) => arg !== "--") : [];
      const body = passed.length > 0 ? `${scripts[name]} "$@"` : scripts[name];
      call.site.readScript(body, { ...call.site, folder }, ["sh", ...passed], `the script ${name}`);
    }
    return;
  }
}

/** Reads the recipes of a make call's targets, and of all that they depend on. */
export function readMakeTargets(call: Call, options: Options): void {
  const folder = options.values("-C --directory").reduce(
    (from, to) => call.site.findings.resolve(to, from),
    call.site.folder,
  );
  if (!isExact(folder)) return;
  const read = (name: string) => textOf(call, call.site.findings.resolve(name, folder), MAX_MANIFEST_BYTES);
  const named = options.values("-f --file");
  const texts = (named.length > 0 ? named : ["GNUmakefile", "makefile", "Makefile"]).flatMap((name) =>
    read(name) ?? []
  );
  const text = named.length > 0 ? texts.join("\n") : texts[0];
  if (!text) return;
  for (const { target, line } of recipesOf(text, options.operands, { folder, read })) {
    call.site.readScript(line, { ...call.site, folder }, ["sh"], `the target ${target}`);
  }
}

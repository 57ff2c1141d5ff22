// Installs, checks and removes the VS Code extension, through the editor's own command.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { MercuryError } from "../../protocol/errors.ts";
import { VERSION } from "../../protocol/version.ts";
import type { Place } from "../../workspace/place.ts";
import { runProgram } from "../../workspace/processes.ts";
import { originOf } from "../install/origin.ts";
import { type Editor, EDITOR_COMMANDS, possibleEditors } from "./editors.ts";

export const EXTENSION_FILE = "mercury-vscode.vsix";
const EXTENSION_ID = "mercury.mercury-vscode";
const TIMEOUT_MS = 120_000;

interface Found extends Editor {
  /** Of our extension, if the editor has it. */
  version?: string;
}

/** Editors' commands need nothing from the project, so they do not run in it. */
const run = ({ userHome, env }: Place, argv: string[]) =>
  runProgram(argv, { cwd: userHome, env, timeoutMs: TIMEOUT_MS });

/** The first editor whose command works. With `command`, that one or none. */
async function findEditor(place: Place, command?: string): Promise<Found | undefined> {
  for (const editor of command ? [{ name: `"${command}"`, program: command }] : possibleEditors(place)) {
    const listed = await run(place, [editor.program, "--list-extensions", "--show-versions"]).catch(() => undefined);
    if (listed?.code !== 0) continue;
    const line = listed.stdout.split(/\s+/).find((each) => each.toLowerCase().startsWith(`${EXTENSION_ID}@`));
    return { ...editor, version: line?.split("@")[1] };
  }
}

function byHand(steps: string, command?: string): string {
  const tried = command ? `"${command}"` : EDITOR_COMMANDS.join(", ");
  return `No editor command works here (tried ${tried}).\nIn the editor, ${steps}.`;
}

async function change(place: Place, editor: Editor, action: string, words: string[]): Promise<void> {
  const { code, stdout, stderr, timedOut } = await run(place, [editor.program, ...words]);
  if (code === 0) return;
  const reason = timedOut
    ? "it did not finish in two minutes"
    : (stderr.trim() || stdout.trim() || `it exited ${code}`);
  throw new MercuryError(`Cannot ${action} the extension with "${editor.program}": ${reason}`);
}

function extensionPath(): string {
  const { channel, folder } = originOf();
  const path = join(folder, EXTENSION_FILE);
  if (existsSync(path)) return path;
  const remedy = channel === "source"
    ? "in a checkout, run npm run build:vscode and then dist/mercury bridge install"
    : "install Mercury again";
  throw new MercuryError(`Cannot install the extension: "${path}" is missing; ${remedy}`);
}

/** Each action resolves to what to tell the user. */
export async function installExtension(place: Place, command?: string): Promise<string> {
  const path = extensionPath();
  const editor = await findEditor(place, command);
  if (!editor) throw new MercuryError(byHand(`run "Extensions: Install from VSIX..." and choose "${path}"`, command));
  await change(place, editor, "install", ["--install-extension", path, "--force"]);
  return `Installed the Mercury extension in ${editor.name}. Reload its window, then choose Mercury in the activity bar.`;
}

export async function extensionStatus(place: Place, command?: string): Promise<string> {
  const editor = await findEditor(place, command);
  if (!editor) return byHand(`search the Extensions view for "@installed ${EXTENSION_ID}"`, command);
  const { name, version } = editor;
  if (!version) return `The Mercury extension is not installed in ${name}. Run mercury bridge install.`;
  const advice = version === VERSION ? "" : ` Mercury is ${VERSION}: run mercury bridge install to match it.`;
  return `The Mercury extension ${version} is installed in ${name}.${advice}`;
}

export async function uninstallExtension(place: Place, command?: string): Promise<string> {
  const editor = await findEditor(place, command);
  if (!editor) throw new MercuryError(byHand("find Mercury in the Extensions view and choose Uninstall", command));
  if (!editor.version) return `The Mercury extension is not installed in ${editor.name}.`;
  await change(place, editor, "remove", ["--uninstall-extension", EXTENSION_ID]);
  return `Removed the Mercury extension from ${editor.name}.`;
}

// Puts the launcher's folder on the user's PATH for good, and takes it off again.
import { Buffer } from "node:buffer";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Place } from "../../workspace/place.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";
import { binFolder } from "./launchers.ts";
import { powerShellQuote, runPowerShell } from "./powershell.ts";
import { pathFolders } from "./provenance.ts";

const MARK = "# Added by mercury install";
const WINDOWS_PATH = "the Path of your Windows account";

const SH_LINE = `case ":$PATH:" in *":$HOME/.local/bin:"*) ;; *) export PATH="$HOME/.local/bin:$PATH" ;; esac ${MARK}`;
const FISH_LINE = `contains -- "$HOME/.local/bin" $PATH; or set -gx PATH "$HOME/.local/bin" $PATH ${MARK}`;

/** The start-up files of each shell. */
function profilesOf({ env, userHome }: Place): Record<string, string[]> & { sh: string[] } {
  const inHome = (name: string) => join(userHome, name);
  // A login bash reads only the first of these, so making a new one would hide the user's own.
  const login = [".bash_profile", ".bash_login"].map(inHome).find((path) => existsSync(path)) ?? inHome(".profile");
  return {
    bash: [inHome(".bashrc"), login],
    zsh: [join(env.ZDOTDIR || userHome, ".zshrc")],
    fish: [join(env.XDG_CONFIG_HOME || inHome(".config"), "fish", "conf.d", "mercury.fish")],
    sh: [inHome(".profile")],
  };
}

// Latin-1 carries any bytes there and back unchanged.
const readProfile = (path: string) => (existsSync(path) ? readFileSync(path, "latin1") : "");
const writeProfile = (path: string, text: string) => writeFileSafely(path, Buffer.from(text, "latin1"));

/** Returns what it changed, or would have: nothing when the folder is on PATH or was added before. */
export async function addToPath(place: Place, dryRun: boolean): Promise<string[]> {
  if (pathFolders(place).includes(binFolder(place))) return [];
  if (place.platform === "win32") return await editWindowsPath(place, { wanted: true, dryRun });
  const profiles = profilesOf(place);
  const ofShell = profiles[basename(place.env.SHELL ?? "sh")] ?? profiles.sh;
  const lacking = ofShell.filter((path) => !readProfile(path).includes(MARK));
  for (const path of dryRun ? [] : lacking) {
    const text = readProfile(path);
    const line = path.endsWith(".fish") ? FISH_LINE : SH_LINE;
    writeProfile(path, `${text}${/[^\n]$/.test(text) ? "\n" : ""}${line}\n`);
  }
  return lacking;
}

/** Takes back exactly what `addToPath` wrote, for any shell, and returns where. */
export async function removeFromPath(place: Place, dryRun: boolean): Promise<string[]> {
  if (place.platform === "win32") return await editWindowsPath(place, { wanted: false, dryRun });
  const everyProfile = new Set(Object.values(profilesOf(place)).flat());
  const marked = [...everyProfile].filter((path) => readProfile(path).includes(MARK));
  for (const path of dryRun ? [] : marked) {
    const rest = readProfile(path).split(/(?<=\n)/).filter((line) => !line.includes(MARK)).join("");
    if (rest === "" && path.endsWith(".fish")) rmSync(path);
    else writeProfile(path, rest);
  }
  return marked;
}

interface PathEdit {
  wanted: boolean;
  dryRun: boolean;
}

/** Edits `$key`, the registry key itself: .NET's shorter way would expand every %VARIABLE% in the value for good. */
export function windowsPathScript(folder: string, { wanted, dryRun }: PathEdit): string {
  return `$folder = ${powerShellQuote(folder)}
$entries = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ })
$others = @($entries | Where-Object { [Environment]::ExpandEnvironmentVariables($_).TrimEnd('\\') -ne $folder })
if (($others.Count -lt $entries.Count) -eq $${wanted}) { return }
'changed'
if ($${dryRun}) { return }
if ($${wanted}) { $others = @($folder) + $others }
$key.SetValue('Path', ($others -join ';'), 'ExpandString')
# Setting any variable this way tells running programs to read them all again.
[Environment]::SetEnvironmentVariable('MERCURY_PATH_CHANGED', [NullString]::Value, 'User')`;
}

async function editWindowsPath(place: Place, edit: PathEdit): Promise<string[]> {
  const openKey = "$key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')";
  const answer = await runPowerShell(`${openKey}\n${windowsPathScript(binFolder(place), edit)}`, place);
  return answer === "changed" ? [WINDOWS_PATH] : [];
}

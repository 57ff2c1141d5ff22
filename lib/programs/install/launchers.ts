// The small scripts on PATH. Each reads `current.txt` every time, so an update never has to rewrite them.
import { pathsOf, type Place } from "../../workspace/place.ts";
import { shellQuote } from "../../workspace/shell-quote.ts";
import { powerShellQuote } from "./powershell.ts";

/** Tells our launchers from another program of the same name. */
export const LAUNCHER_MARK = "Written by mercury install.";

const LOST = "Cannot start Mercury: its current version is missing; run the installer again";

export interface Launcher {
  path: string;
  content: string;
}

/** The user's own folder for commands. */
export function binFolder({ platform, env, userHome }: Place): string {
  const { join } = pathsOf(platform);
  if (platform !== "win32") return join(userHome, ".local", "bin");
  return join(env.LOCALAPPDATA || join(userHome, "AppData", "Local"), "Mercury", "bin");
}

/** The launchers of a platform, for the versions in a folder. */
export function launchersFor(place: Place, versions: string): Launcher[] {
  const at = (name: string) => pathsOf(place.platform).join(binFolder(place), name);
  if (place.platform !== "win32") return [{ path: at("mercury"), content: shellLauncher(versions) }];
  return [
    { path: at("mercury.cmd"), content: cmdLauncher(versions, place.userHome) },
    { path: at("mercury.ps1"), content: powerShellLauncher(versions) },
    // Git Bash finds this one, and adds .exe to the program's name by itself.
    { path: at("mercury"), content: shellLauncher(versions.replaceAll("\\", "/")) },
  ];
}

/** Uses only what is built into the shell, so that it starts no process but Mercury. */
function shellLauncher(versions: string): string {
  return `#!/bin/sh
# ${LAUNCHER_MARK}
mercury_versions=${shellQuote(versions)}
mercury_versions=\${MERCURY_VERSIONS_DIR:-$mercury_versions}
read -r mercury_version <"$mercury_versions/current.txt"
mercury_program=$mercury_versions/\${mercury_version%%[!0-9A-Za-z.-]*}/mercury
[ -x "$mercury_program" ] && exec "$mercury_program" "$@"
echo '${LOST}' >&2
exit 1
`;
}

function cmdLauncher(versions: string, home: string): string {
  // cmd reads a script in the console's code page, which may not be able to spell the user's name.
  const literal = (path: string) => path.replaceAll("%", "%%");
  const spelled = versions.startsWith(`${home}\\`)
    ? `%USERPROFILE%${literal(versions.slice(home.length))}`
    : literal(versions);
  // cmd opens a script again after each line, and an uninstall deletes this one. A jump that fails ends the script
  // but not its line, so that Mercury starts with nothing left to read.
  return `@echo off
rem ${LAUNCHER_MARK}
setlocal DisableDelayedExpansion
set "mercury_versions=${spelled}"
if defined MERCURY_VERSIONS_DIR set "mercury_versions=%MERCURY_VERSIONS_DIR%"
set /p mercury_version=<"%mercury_versions%\\current.txt"
if not exist "%mercury_versions%\\%mercury_version%\\mercury.exe" (echo ${LOST} 1>&2& exit /b 1)
endlocal & goto :nowhere 2>nul || ver >nul & "%mercury_versions%\\%mercury_version%\\mercury.exe" %*
`.replaceAll("\n", "\r\n");
}

/** Windows PowerShell reads a script as UTF-8 only when it starts with a byte-order mark. */
function powerShellLauncher(versions: string): string {
  return "\uFEFF" + String.raw`# ${LAUNCHER_MARK}
$versions = if ($env:MERCURY_VERSIONS_DIR) { $env:MERCURY_VERSIONS_DIR } else { ${powerShellQuote(versions)} }
$version = Get-Content -LiteralPath "$versions/current.txt" -TotalCount 1 -ErrorAction SilentlyContinue
$program = "$versions/$version/mercury.exe"
if (-not (Test-Path -LiteralPath $program)) { [Console]::Error.WriteLine('${LOST}'); exit 1 }

# PowerShell keeps a bare -- from a script, so its place is read from the line that called us.
$words = [Collections.ArrayList]$args
if ($MyInvocation.Line -match '\s--(\s|$)') {
  $call = $MyInvocation.Line.Substring($MyInvocation.OffsetInLine - 1)
  $tree = [Management.Automation.Language.Parser]::ParseInput($call, [ref]$null, [ref]$null)
  $typed = $tree.Find({ $args[0] -is [Management.Automation.Language.CommandAst] }, $false).CommandElements
  $place = @($typed | Select-Object -Skip 1 | ForEach-Object { $_.Extent.Text }).IndexOf('--')
  if ($place -ge 0 -and $place -le $words.Count) {
    # What follows it was typed out, or else what precedes it was: a splat can stand for any number of words.
    if ($typed[1..$place].Splatted -contains $true) { $place = $words.Count - ($typed.Count - $place - 2) }
    $words.Insert($place, '--')
  }
}

# Before 7.3, PowerShell hands a program its quotes unescaped and drops empty words.
if (-not (Test-Path variable:PSNativeCommandArgumentPassing) -or $PSNativeCommandArgumentPassing -eq 'Legacy') {
  $words = @($words | ForEach-Object { if ("$_" -eq '') { '""' } else { "$_" -replace '(\\*)"', '$1$1\"' } })
}

$OutputEncoding = [Text.UTF8Encoding]::new($false)
if ($MyInvocation.ExpectingInput) { $input | & $program @words } else { & $program @words }
exit $LASTEXITCODE
`;
}

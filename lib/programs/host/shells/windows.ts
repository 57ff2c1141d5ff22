import { Buffer } from "node:buffer";
import { win32 } from "node:path";
import { powerShellQuote as quote } from "../../install/powershell.ts";
import { ABSENT, type Shell } from "./shell.ts";

/** In base64, a script passes unchanged through whichever shell SSH hands it to. */
const encoded = (script: string) => [
  "powershell.exe",
  "-NoProfile",
  "-EncodedCommand",
  Buffer.from(script, "utf16le").toString("base64"),
];

const READ_AND_RUN = `[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
Invoke-Expression ([IO.StreamReader]::new([Console]::OpenStandardInput()).ReadToEnd())`;

// An installer changes the saved PATH, and not that of a running program.
const SURVEY = `$env:Path += ';' + [Environment]::GetEnvironmentVariable('Path', 'User')
"home=$HOME"
'manager=task'
"memory=$((Get-CimInstance Win32_ComputerSystem).TotalPhysicalMemory)"
try { nvidia-smi '--query-gpu=memory.total' '--format=csv,noheader,nounits' | ForEach-Object { "gpu=$_" } } catch {}`;

const exists = (path: string) => `if (-not (Test-Path -LiteralPath ${quote(path)})) { exit ${ABSENT} }`;
const makeRoomFor = (path: string) => `[void][IO.Directory]::CreateDirectory((Split-Path ${quote(path)}))`;
const move = (from: string, to: string) =>
  `${makeRoomFor(to)}\nMove-Item -Force -LiteralPath ${quote(from)} -Destination ${quote(to)}`;

export const windowsShell: Shell = {
  paths: win32,
  extension: "ps1",
  reader: encoded(READ_AND_RUN),
  typed: (line) => encoded(`${line}; exit $LASTEXITCODE`),
  // Left to PowerShell, an error would be printed as XML.
  whole: (mark, body) => `$ErrorActionPreference = 'Stop'; $ProgressPreference = 'SilentlyContinue'
${quote(mark)}
try {\n${body}\n} catch { [Console]::Error.WriteLine($_.Exception.Message); exit 1 }
exit 0\n`,

  survey: (programs) => `${SURVEY}
foreach ($name in ${programs.map(quote).join(", ")}) {
  "$name=$(@(Get-Command $name -CommandType Application -ErrorAction Ignore)[0].Source)"
}`,
  room: (folder) => `[long]([IO.DriveInfo]::new([IO.Path]::GetPathRoot(${quote(folder)})).AvailableFreeSpace / 1024)
[long]((Get-ChildItem -LiteralPath ${
  quote(folder)
} -File -Recurse -ErrorAction Ignore | Measure-Object Length -Sum).Sum / 1024)`,
  exists,
  read: (path) => `${exists(path)}\n[IO.File]::ReadAllText(${quote(path)})`,
  tail: (path, lines) => `${exists(path)}\nGet-Content -LiteralPath ${quote(path)} -Encoding UTF8 -Tail ${lines}`,
  digest: (path) => `${exists(path)}\n(Get-FileHash -LiteralPath ${quote(path)} -Algorithm SHA256).Hash.ToLower()`,
  write: (path, text) =>
    [makeRoomFor(path), `[IO.File]::WriteAllText(${quote(`${path}.new`)}, ${quote(text)})`, move(`${path}.new`, path)]
      .join("\n"),
  move,
  remove: (path) =>
    `if (Test-Path -LiteralPath ${quote(path)}) { Remove-Item -Recurse -Force -LiteralPath ${quote(path)} }`,
  // Neither a Windows path nor an encoded address can hold a double quote.
  fetch: (url, path) => `${makeRoomFor(path)}
$start = [Diagnostics.ProcessStartInfo]::new('curl', ${
  quote(`-fsSL --globoff --retry 3 -C - -o "${path}" --url "${url}"`)
})
$start.UseShellExecute = $false
$curl = [Diagnostics.Process]::Start($start)
while (-not $curl.WaitForExit(1000)) { [long][IO.FileInfo]::new(${quote(path)}).Length }
exit $curl.ExitCode`,

  launcher({ argv, env, forever }, log) {
    const run = [
      `Move-Item -Force -LiteralPath ${quote(log)} -Destination ${quote(`${log}.old`)} -ErrorAction Ignore`,
      `& ${argv.map(quote).join(" ")} 2>&1 | ForEach-Object { "$_" } | Out-File -Encoding utf8 -LiteralPath ${
        quote(log)
      }`,
    ].join("\n");
    // Windows PowerShell reads a script as UTF-8 only when it starts with a byte-order mark.
    return "\uFEFF" + [
      ...Object.entries(env).map(([name, value]) => `$env:${name} = ${quote(value)}`),
      forever ? `while ($true) {\n${run}\nStart-Sleep 2\n}` : `${run}\nexit $LASTEXITCODE`,
      "",
    ].join("\n");
  },
};

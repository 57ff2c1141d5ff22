import { powerShellQuote as quote } from "../../install/powershell.ts";
import { ABSENT } from "../shells/shell.ts";
import type { Layout, Manager } from "./manager.ts";

const argumentsOf = ({ script }: Layout) => `-NoProfile -ExecutionPolicy Bypass -WindowStyle Hidden -File "${script}"`;
const taskOf = ({ label }: Layout) => `(Get-ScheduledTask -TaskName ${quote(label)} -ErrorAction Ignore)`;

export const task: Manager = {
  description: "a Scheduled Task, and starts at login",
  // By default a task is ended after three days, runs at a low priority, and stops when a laptop is unplugged.
  start: (
    layout,
  ) => `$limits = @{ ExecutionTimeLimit = [TimeSpan]::Zero; Priority = 4; RestartCount = 3; RestartInterval = '00:01:00' }
$task = @{
  TaskName = ${quote(layout.label)}
  Action = New-ScheduledTaskAction -Execute 'powershell.exe' -Argument ${quote(argumentsOf(layout))}
  Trigger = New-ScheduledTaskTrigger -AtLogOn -User ([Security.Principal.WindowsIdentity]::GetCurrent().Name)
  Settings = New-ScheduledTaskSettingsSet @limits -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries
}
Register-ScheduledTask @task -Force | Start-ScheduledTask`,
  // Stopping a task would end its script and leave the engine behind.
  stop: (layout) => `${taskOf(layout)} | ForEach-Object { Unregister-ScheduledTask -InputObject $_ -Confirm:$false }
Get-CimInstance Win32_Process -Filter "Name='powershell.exe'" |
  Where-Object { "$($_.CommandLine)".Contains(${quote(argumentsOf(layout))}) } |
  ForEach-Object { taskkill.exe /pid $_.ProcessId /t /f }`,
  check: (layout) => `if (${taskOf(layout)}.State -ne 'Running') { exit ${ABSENT} }`,
};

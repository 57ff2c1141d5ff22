import { Buffer } from "node:buffer";

/** Runs the script that the first line of stdin holds. It has no double quote for Windows to garble. */
const BOOTSTRAP = [
  "$ProgressPreference = 'SilentlyContinue'",
  "[Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new($false)",
  "$global:mercuryExit = 0",
  ". ([scriptblock]::Create([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String([Console]::In.ReadLine()))))"
  + " | Out-Default",
  "exit $global:mercuryExit",
].join("; ");

/** Any text as one line that no code page can change. */
export const encodedLine = (text: string) => `${Buffer.from(text).toString("base64")}\n`;

export function scriptLaunch(program: string, script: string): { argv: string[]; input: string } {
  return {
    argv: [program, "-NoLogo", "-NoProfile", "-NonInteractive", "-Command", BOOTSTRAP],
    input: encodedLine(script),
  };
}

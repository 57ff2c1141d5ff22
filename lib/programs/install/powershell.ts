import { Buffer } from "node:buffer";
import { MercuryError } from "../../protocol/errors.ts";
import type { Place } from "../../workspace/place.ts";
import { runProgram } from "../../workspace/processes.ts";

/** A text as a PowerShell literal. Curly single quotes end one as straight ones do. */
export const powerShellQuote = (text: string) => `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`;

/** Runs a script in Windows PowerShell, and returns what it printed. */
export async function runPowerShell(script: string, { env, userHome }: Place): Promise<string> {
  const whole = `$ErrorActionPreference = 'Stop'; [Console]::OutputEncoding = [Text.UTF8Encoding]::new()\n${script}`;
  const encoded = Buffer.from(whole, "utf16le").toString("base64");
  const argv = ["powershell.exe", "-NoProfile", "-NonInteractive", "-EncodedCommand", encoded];
  // The module path that PowerShell 7 hands down breaks Windows PowerShell, and a policy of one session is not the user's.
  const own = Object.entries(env).filter(([name]) => !/^(PSModulePath|PSExecutionPolicyPreference)$/i.test(name));
  const { code, stdout, stderr } = await runProgram(argv, { cwd: userHome, env: Object.fromEntries(own) });
  if (code !== 0) throw new MercuryError(`PowerShell exited ${code}: ${stderr.trim()}`);
  return stdout.trim();
}

import { Buffer } from "node:buffer";
import { MercuryError } from "../../protocol/errors.ts";
import type { Place } from "../../workspace/place.ts";
import { runProgram } from "../../workspace/processes.ts";

/** A text as a PowerShell literal. Curly single quotes end one as straight ones do. */
export const powerShellQuote = (text: string) => `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`;

/** Something else may stand in PowerShell's place and exit 0, so a script says when it has reached its end. */
const DONE = "mercury-done";

/** Runs a script in Windows PowerShell, and returns what it printed. */
export async function runPowerShell(script: string, { env, userHome }: Place): Promise<string> {
  const setUp = "$ErrorActionPreference = 'Stop'; [Console]::OutputEncoding = [Text.UTF8Encoding]::new()";
  const whole = `${setUp}\n& {\n${script}\n}\n'${DONE}'`;
  const encoded = Buffer.from(whole, "utf16le").toString("base64");
  const argv = ["powershell.exe", "-NoProfile", "-NonInteractive", "-EncodedCommand", encoded];
  // The module path that PowerShell 7 hands down breaks Windows PowerShell, and a policy of one session is not the user's.
  const own = Object.entries(env).filter(([name]) => !/^(PSModulePath|PSExecutionPolicyPreference)$/i.test(name));
  const { code, stdout, stderr } = await runProgram(argv, { cwd: userHome, env: Object.fromEntries(own) });
  if (code !== 0) throw new MercuryError(`PowerShell exited ${code}: ${stderr.trim()}`);
  if (!stdout.trimEnd().endsWith(DONE)) throw new MercuryError("PowerShell exited without running its script");
  return stdout.trimEnd().slice(0, -DONE.length).trim();
}

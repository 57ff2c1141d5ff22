// The words that reach a saved computer. No shell reads them here, and the host can never be taken for an option.
import * as v from "valibot";

const word = (pattern: RegExp, example: string) =>
  v.pipe(v.string(), v.regex(pattern, ({ input }) => `expected a name such as ${example}, not "${input}"`));

export const SshTarget = v.object({
  host: word(/^([\w][\w.-]*|[0-9a-f]*:[0-9a-f:.]+)$/i, "gpu.example.com"),
  os: v.picklist(["darwin", "linux", "windows"]),
  user: v.optional(word(/^\w[\w.@\\-]*$/, "ada")),
  port: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(65_535))),
  /** The absolute path of a private key. */
  key: v.optional(v.string()),
});
export type SshTarget = v.InferOutput<typeof SshTarget>;

/** What ssh exits with when the fault is its own, and not the command's. */
export const SSH_FAILED = 255;

const OPTIONS = ["BatchMode=yes", "ConnectTimeout=10", "ServerAliveInterval=10", "ServerAliveCountMax=3"];

/** `ssh`, up to and including the host. Words put after it are read by the shell over there. */
export function sshCommand({ host, user, port, key }: SshTarget, flags: readonly string[] = []): string[] {
  return [
    "ssh",
    ...OPTIONS.flatMap((option) => ["-o", option]),
    ...(user ? ["-l", user] : []),
    ...(port ? ["-p", String(port)] : []),
    ...(key ? ["-o", "IdentitiesOnly=yes", "-i", key] : []),
    ...flags,
    "--",
    host,
  ];
}

/** Forwards a loopback port here to one there, and exits when the connection drops. */
export function tunnelCommand(target: SshTarget, here: number, there: number): string[] {
  // On a shared connection the forwarding would outlive this process, and a drop would go unseen.
  const own = ["-o", "ControlPath=none", "-o", "ExitOnForwardFailure=yes"];
  return sshCommand(target, ["-N", ...own, "-L", `127.0.0.1:${here}:127.0.0.1:${there}`]);
}

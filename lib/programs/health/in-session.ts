import type { Agent, CommandResult } from "../../agent/agent.ts";
import { certify } from "./certify.ts";
import type { LiveSession } from "./context.ts";
import { describeCertificate } from "./describe.ts";

/** `/health`, `/health deep` or `/health <id>`: the certificate, with this session's own mode and rules. */
export async function healthInSession(
  agent: Agent,
  options: LiveSession["options"],
  args: string,
): Promise<CommandResult> {
  const deep = /^(--)?deep$/.test(args);
  const only = deep ? undefined : args.replace(/^--only\s+/, "") || undefined;
  return { output: describeCertificate(await certify(agent.place, { deep, only, session: { agent, options } })) };
}

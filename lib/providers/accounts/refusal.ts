// The record of a refused credential, and the one way in which it is worded.
import type { Place } from "../../workspace/place.ts";
import type { Family } from "../family.ts";
import { type Credential, loginCommand } from "./account.ts";
import { type Refusal, refusals } from "./records.ts";

/** What to do about a refusal. Signing in again cannot help while a variable or a command outranks it. */
export function remedyFor(family: Family, credential: Credential | undefined): string {
  if (family.id === "local") return `Set ${family.keyVariables[0]} to the server's key`;
  if (family.cloud && !credential) return family.cloud.remedy;
  const login = loginCommand(family);
  const hint = family.refusalHint ? ` (${family.refusalHint})` : "";
  if (credential?.variable) return `Correct ${credential.variable}, or unset it and run ${login}${hint}`;
  if (credential?.kind === "command") {
    return `Correct the key command in your settings, or remove it and run ${login}${hint}`;
  }
  return `Reconnect with ${login}${hint}`;
}

/** `message` is the service's own, as one line that holds no secret. */
export async function recordRefusal(
  family: Family,
  credential: Credential,
  { status, message }: Pick<Refusal, "status" | "message">,
  place: Place,
): Promise<void> {
  await refusals(place).set(family.id, {
    source: credential.source,
    status,
    at: new Date().toISOString(),
    message,
  });
}

/** The refusal that stands against the credential in use, and the line that every view prints for it. */
export function refusalOf(family: Family, credential: Credential | undefined, place: Place) {
  const refusal = refusals(place).read()[family.id];
  if (!credential || refusal?.source !== credential.source) return undefined;
  const { status, at, message } = refusal;
  const remedy = remedyFor(family, credential);
  return { status, at, message, remedy, line: `refused (HTTP ${status}) at ${at}: ${message} — ${remedy}` };
}

// A key command's key and a renewed token are known only once a request needs them, and must be masked from then on.
import { perSession } from "../../workspace/tenant.ts";

const inUse = perSession(() => ({ keys: new Map<string, string>(), followers: new Set<Map<string, string>>() }));

export function noteKey(familyId: string, key: string): void {
  const { keys, followers } = inUse();
  if ([...keys.values()].includes(key)) return;
  const first = `${familyId} key`;
  keys.set(keys.has(first) ? `${first} ${keys.size + 1}` : first, key);
  followers.forEach(catchUp);
}

/** Adds to a session's secrets every key that it has sent, and each that it goes on to send. */
export function followKeys(secrets: Map<string, string>): void {
  inUse().followers.add(secrets);
  catchUp(secrets);
}

function catchUp(secrets: Map<string, string>): void {
  const { keys } = inUse();
  const known = new Set(secrets.values());
  // A local server takes any word as its key, and masking that would garble ordinary output.
  for (const [name, key] of keys) if (!known.has(key) && !/^(.{0,7}|[a-z-]{1,11})$/.test(key)) secrets.set(name, key);
}

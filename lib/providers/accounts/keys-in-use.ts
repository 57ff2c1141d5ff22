// A key command's key and a renewed token are known only once a request needs them, and must be masked from then on.

const keys = new Map<string, string>();
const followers = new Set<Map<string, string>>();

export function noteKey(familyId: string, key: string): void {
  if ([...keys.values()].includes(key)) return;
  const first = `${familyId} key`;
  keys.set(keys.has(first) ? `${first} ${keys.size + 1}` : first, key);
  followers.forEach(catchUp);
}

/** Adds to a session's secrets every key that this process has sent, and each that it goes on to send. */
export function followKeys(secrets: Map<string, string>): void {
  followers.add(secrets);
  catchUp(secrets);
}

function catchUp(secrets: Map<string, string>): void {
  const known = new Set(secrets.values());
  // A local server takes any word as its key, and masking that would garble ordinary output.
  for (const [name, key] of keys) if (!known.has(key) && !/^(.{0,7}|[a-z-]{1,11})$/.test(key)) secrets.set(name, key);
}

/** To connect to these is to connect to this machine, but to listen on them is to listen on every network. */
export const EVERY_ADDRESS = ["0.0.0.0", "[::]"];

/** Whether a host, spelled as `URL` spells it, is this machine. Names under `localhost` are reserved for that. */
export const isLoopback = (host: string): boolean =>
  /^((.+\.)?localhost\.?|127(\.\d+){3}|\[::1\]|\[::ffff:7f\w\w:\w+\])$/.test(host) || EVERY_ADDRESS.includes(host);

/** A name or an address as `URL` spells it: `::1` in brackets, and `127.1` in full. Empty for what is neither. */
export function urlHost(host: string): string {
  const url = `http://${host.includes(":") ? `[${host}]` : host}/`;
  return /^[\w.:-]+$/.test(host) && URL.canParse(url) ? new URL(url).hostname : "";
}

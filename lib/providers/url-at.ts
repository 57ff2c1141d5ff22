/** A path beneath an address. A query in the address, such as a gateway's `?api-version=`, stays at the end. */
export function urlAt(address: string, path: string): string {
  const [, base, query] = /^(.*?)\/*\?(.*)$/.exec(address) ?? [];
  return query === undefined ? address + path : `${base}${path}${path.includes("?") ? "&" : "?"}${query}`;
}

/** An address as an error may quote it: without its sign-in or its query, since either can hold a key. */
export const shownAddress = (address: string): string => address.replace(/[^/]*@/, "").replace(/\?.*/s, "");

import type { Settings } from "../../settings/settings.ts";
import { partsOfId } from "./layout.ts";

/** An address without what may differ between its spellings: scheme, user, port, ref and `.git`. */
function bare(address: string): string {
  return address.toLowerCase()
    .replace(/^[^/@:]+@([^/:]+):\/?/, "$1/")
    .replace(/^[\w+]+:\/\/([^/]*@)?([^/:]*?)\.?(:\d+)?(?=[/#?]|$)/, "$2")
    .replace(/(\.git)?\/*([#?].*)?$/, "");
}

/** The entry of `extensions.blocked` that names this id, its label, or an address or host that it comes by. */
export function fenceAround(id: string, origins: string[], { values }: Pick<Settings, "values">): string | undefined {
  const isUnder = (entry: string, origin: string) =>
    `${origin}/`.startsWith(`${entry}/`) || (entry.includes(".") && origin.split("/")[0]!.endsWith(`.${entry}`));
  return values.extensions?.blocked?.find((entry) =>
    entry === id || entry === partsOfId(id)[1] || origins.some((origin) => isUnder(bare(entry), bare(origin)))
  );
}

// What an id says of a model's place among its kin: `claude-opus-5-6` is version 5.6 of the line `claude-opus-#`.
const DATE = /[-@](\d{4}-\d\d-\d\d|\d{8})$/;
const VERSION = /\d+(?:[.p-]\d{1,2}(?![\da-z]))?/;

/** An id without the date of its snapshot. */
export const undated = (id: string) => id.replace(DATE, "");

function parse(id: string) {
  const name = undated(id.toLowerCase());
  const [major = 0, minor = 0] = VERSION.exec(name)?.[0].split(/\D/).map(Number) ?? [];
  return { id, line: name.replace(VERSION, "#"), version: major * 100 + minor };
}

/**
 * The known model that an unknown one most likely follows: the newest of its line, or else of its maker. One with a
 * higher version never counts, since an old model refuses what its successors take.
 */
export function forerunnerOf(id: string, known: readonly string[]): string | undefined {
  const own = parse(id);
  if (!own.version) return undefined;
  const stem = own.line.slice(0, own.line.indexOf("#") + 1);
  const earlier = known.map(parse).filter(({ line, version }) => line.startsWith(stem) && version <= own.version)
    .sort((a, b) => b.version - a.version || a.id.length - b.id.length);
  return (earlier.find(({ line }) => line === own.line) ?? earlier[0])?.id;
}

import manifest from "../../package.json" with { type: "json" };

/** The release that this program is. */
export const VERSION: string = manifest.version;

/** Beside the Node bundle's entry. With the version in its name, an update can put it in place before the old one goes. */
export const CHUNKS_FOLDER = `chunks-${VERSION}`;

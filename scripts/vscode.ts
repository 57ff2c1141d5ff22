// `npm run build:vscode` writes the VS Code extension beside the builds in dist/.
import { join } from "node:path";
import { EXTENSION_FILE } from "../lib/programs/bridge/bridge.ts";
import { packExtension } from "./release/extension.ts";

await packExtension(join("dist", EXTENSION_FILE));
console.log(`Wrote dist/${EXTENSION_FILE}. Install it with: dist/mercury bridge install`);

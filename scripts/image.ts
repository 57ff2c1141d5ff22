// Writes dist/image, which the Dockerfile copies over /usr/local: the executable, its notices and the entry point.
import { mkdirSync, writeFileSync } from "node:fs";
import { VERBS } from "../cli/verbs.ts";
import { bestCode } from "./best-code.ts";
import { compile } from "./compile.ts";
import { embeddedNotices, writeNotices } from "./release/notices.ts";

const FOLDER = "dist/image/lib/mercury";
const METAFILE = "dist/metafile.json";

const commandWords = Object.entries(VERBS).flatMap(([name, { aliases = [] }]) => [name, ...aliases]);

const ENTRY_POINT = `#!/bin/sh
# The image has no screen and no sign-in: whatever names no command is a run.
program=/usr/local/lib/mercury/mercury
project=
case \${1-} in
  --project) [ $# -ge 2 ] && project=$2 && shift 2 ;;
  --project=*) project=\${1#*=} && shift ;;
esac
case "\${1-} \${2-}" in
  "auth login" | "auth mint")
    echo "Cannot sign in inside the image: pass a key, such as -e ANTHROPIC_API_KEY" >&2
    exit 1
    ;;
esac
case \${1-} in
  -h | --help | -v | --version | ${commandWords.join(" | ")}) ;;
  *) set -- run "$@" ;;
esac
exec "$program" \${project:+--project "$project"} "$@"
`;

await compile({ outfile: `${FOLDER}/mercury`, metafile: METAFILE, trim: true, small: true, ...await bestCode() });
writeNotices(FOLDER, [METAFILE], embeddedNotices("node_modules/@vscode/ripgrep"));
mkdirSync("dist/image/bin", { recursive: true });
writeFileSync("dist/image/bin/mercury", ENTRY_POINT, { mode: 0o755 });

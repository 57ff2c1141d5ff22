import { createHash } from "node:crypto";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, extname, join } from "node:path";
import process from "node:process";
import { constants, zstdCompressSync } from "node:zlib";
import { CHUNKS_FOLDER } from "../lib/protocol/version.ts";
import { withPdfium } from "./with-pdfium.ts";
import { withoutAjv } from "./without-ajv.ts";

// Bun's own types would clash with Deno's, which check this project.
declare const Bun: { build(options: object): Promise<{ metafile: unknown }> };

/** Levels of Zstandard compression. */
const [QUICKEST, SMALLEST] = [1, 19];

/** Without these, the executable would run code from the folder that it is opened in. */
const SEALED = {
  autoloadDotenv: false,
  autoloadBunfig: false,
  disallowCodeGenerationFromStrings: "strict",
  execArgv: ["--no-addons"],
};

interface Output {
  outfile: string;
  /** Where Bun lists the modules that it bundled. */
  metafile?: string;
}

/** What a build for any machine but this one is made from. */
export interface Machine {
  /** Bun's name for it, such as `bun-darwin-arm64`. */
  name: string;
  bun: string;
  ripgrep: string;
}

async function bunBuild(metafile: string | undefined, options: object): Promise<void> {
  const built = await Bun.build({
    entrypoints: ["cli/main.ts"],
    format: "esm",
    minify: true,
    external: ["@vscode/ripgrep"],
    metafile: metafile !== undefined,
    ...options,
  });
  if (metafile) writeFileSync(metafile, JSON.stringify(built.metafile));
}

/** What an executable holds. docs/contributing/architecture.md compares the two. */
export type Code = "machine code" | "bytecode";

interface CompileOptions extends Output {
  code: Code;
  machine?: Machine;
  /** Leaves out the parts of Bun that we never call. */
  trim?: boolean;
  /** Spends some seconds on packing ripgrep and PDFium tightly, for an executable that is downloaded. */
  small?: boolean;
  /** Files that `recordStartup` wrote for this kind of code, the most important first. */
  profiles?: string[];
  /** Makes an executable that can write such a file. */
  records?: boolean;
}

function optionsFor({ code, profiles = [], records }: CompileOptions) {
  if (code === "machine code") return { compile: { aot: true, aotOrder: profiles, aotRecordOrder: records } };
  // Most runs end before an eager compiler would have paid for its time and memory.
  return { splitting: true, bytecode: true, compile: { jitPolicy: 16, bytecodeOrder: profiles } };
}

/** Compiles the self-contained executable. */
export async function compile(options: CompileOptions): Promise<void> {
  const { outfile, metafile, machine, trim, small } = options;
  const staging = mkdtempSync(join(tmpdir(), "mercury-build-"));
  const ripgrep = machine?.ripgrep ?? (await import("@vscode/ripgrep")).rgPath;
  const particular = optionsFor(options);
  try {
    await bunBuild(metafile, {
      target: "bun",
      plugins: [withoutAjv, withPdfium(options.code === "machine code" ? "plain file" : "packed file", small)],
      ...particular,
      compile: {
        outfile,
        ...SEALED,
        ...particular.compile,
        assets: [stageRipgrep(ripgrep, staging, small ? SMALLEST : QUICKEST)],
        ...(trim && { trim: trimmingFor(machine?.name ?? process.platform) }),
        ...(machine && { target: machine.name, executablePath: machine.bun }),
      },
    });
  } finally {
    rmSync(staging, { recursive: true });
  }
}

/** Using a locale that was left out is fatal. On Linux the default is always English, and we name no other. */
const trimmingFor = (system: string) => (system.includes("linux") ? { locales: ["en"] } : true);

/** Compresses ripgrep under a name made from its content, so that a new version is unpacked afresh. */
function stageRipgrep(source: string, folder: string, level: number): string {
  const binary = readFileSync(source);
  const path = join(folder, `rg-${createHash("sha256").update(binary).digest("hex").slice(0, 12)}${extname(source)}`);
  writeFileSync(path, zstdCompressSync(binary, { params: { [constants.ZSTD_c_compressionLevel]: level } }));
  return path;
}

/**
 * Bundles the same program for Node, which parses all of a file before it runs any. So `outfile` is only the way in, and
 * the rest lies in chunks beside it. Ripgrep stays a dependency, so that npm picks the binary for the machine.
 */
export async function bundle({ outfile, metafile }: Output): Promise<void> {
  const outdir = dirname(outfile);
  rmSync(join(outdir, CHUNKS_FOLDER), { recursive: true, force: true });
  await bunBuild(metafile, {
    target: "node",
    plugins: [withoutAjv, withPdfium("packed text")],
    splitting: true,
    outdir,
    naming: { entry: basename(outfile), chunk: `${CHUNKS_FOLDER}/[hash].mjs` },
  });
  chmodSync(outfile, 0o755);
}

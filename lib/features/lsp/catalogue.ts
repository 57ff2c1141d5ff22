// The language servers that Mercury knows. For each kind of file, the first that is installed is used.
import type { Env, Platform } from "../../workspace/place.ts";

/** A command that installs a server, or words for a person where no one command does. */
export type Remedy = { run: string } | { advice: string };

export interface ServerSpec {
  id: string;
  /** The program's name, then its arguments. */
  argv: string[];
  /** The protocol's language ids, by the ending or the whole name of a file, in lower case. */
  languages: Record<string, string>;
  remedy: Remedy;
  /** Where it differs. */
  windowsRemedy?: Remedy;
  /** Arguments that succeed only if it is really there, for a program whose stub is on PATH even when it is not. */
  proof?: string[];
  /** Whether its renames pass over a new file for a moment, though it already finds references there. */
  adoptsLate?: boolean;
  initializationOptions?: unknown;
  settings?: Record<string, unknown>;
  env?: Env;
  /** Whether its code has changed since the user approved it. */
  hasChanged?(): boolean;
}

const npm = (packages: string) => ({ run: `npm i -g ${packages}` });
const brew = (formula: string) => ({ run: `brew install ${formula}` });
const scoop = (app: string) => ({ run: `scoop install ${app}` });
const winget = (id: string) => ({ run: `winget install --exact --id ${id}` });
const release = (repository: string) => ({ advice: `put a release of github.com/${repository} on PATH` });

/** `language("c", ".c .h")` */
const language = (id: string, endings: string) => Object.fromEntries(endings.split(" ").map((end) => [end, id]));

export const CATALOGUE: ServerSpec[] = [
  {
    id: "typescript",
    argv: ["typescript-language-server", "--stdio"],
    languages: {
      ...language("typescript", ".ts .mts .cts"),
      ...language("javascript", ".js .mjs .cjs"),
      ".tsx": "typescriptreact",
      ".jsx": "javascriptreact",
    },
    // It needs tsserver, which TypeScript 7 does not have.
    remedy: npm("typescript-language-server typescript@6"),
    // The syntax server would answer from a single file while the project loads.
    initializationOptions: { disableAutomaticTypingAcquisition: true, tsserver: { useSyntaxServer: "never" } },
  },
  {
    id: "pyright",
    argv: ["pyright-langserver", "--stdio"],
    languages: language("python", ".py .pyi"),
    remedy: npm("pyright"),
    adoptsLate: true,
  },
  {
    id: "clangd",
    argv: ["clangd"],
    languages: { ".c": "c", ...language("cpp", ".h .cc .cpp .cxx .hh .hpp .hxx") },
    remedy: { advice: "install your system's clangd package; on macOS, run xcode-select --install" },
    windowsRemedy: winget("LLVM.clangd"),
  },
  {
    id: "rust-analyzer",
    argv: ["rust-analyzer"],
    languages: { ".rs": "rust" },
    remedy: { run: "rustup component add rust-analyzer" },
    proof: ["--version"],
  },
  {
    id: "gopls",
    argv: ["gopls"],
    languages: { ".go": "go" },
    remedy: { run: "go install golang.org/x/tools/gopls@latest" },
  },
  {
    id: "csharp",
    argv: ["csharp-ls"],
    languages: { ".cs": "csharp" },
    remedy: { run: "dotnet tool install --global csharp-ls" },
  },
  {
    id: "ruby-lsp",
    argv: ["ruby-lsp"],
    languages: language("ruby", ".rb .rake"),
    remedy: { run: "gem install ruby-lsp" },
  },
  {
    id: "sourcekit-lsp",
    argv: ["sourcekit-lsp"],
    languages: { ".swift": "swift" },
    remedy: { advice: "comes with Swift: install Xcode, or a toolchain from swift.org" },
    windowsRemedy: winget("Swift.Toolchain"),
  },
  { id: "metals", argv: ["metals"], languages: language("scala", ".scala .sc"), remedy: { run: "cs install metals" } },
  { id: "intelephense", argv: ["intelephense", "--stdio"], languages: { ".php": "php" }, remedy: npm("intelephense") },
  {
    id: "bash-language-server",
    argv: ["bash-language-server", "start"],
    languages: language("shellscript", ".sh .bash"),
    remedy: npm("bash-language-server"),
  },
  {
    id: "yaml-language-server",
    argv: ["yaml-language-server", "--stdio"],
    languages: language("yaml", ".yaml .yml"),
    remedy: npm("yaml-language-server"),
  },
  {
    id: "docker-langserver",
    argv: ["docker-langserver", "--stdio"],
    languages: language("dockerfile", "dockerfile containerfile .dockerfile"),
    remedy: npm("dockerfile-language-server-nodejs"),
  },
  {
    id: "vue",
    argv: ["vue-language-server", "--stdio"],
    languages: { ".vue": "vue" },
    remedy: npm("@vue/language-server"),
  },
  {
    id: "svelte",
    argv: ["svelteserver", "--stdio"],
    languages: { ".svelte": "svelte" },
    remedy: npm("svelte-language-server"),
  },
  {
    id: "astro",
    argv: ["astro-ls", "--stdio"],
    languages: { ".astro": "astro" },
    remedy: npm("@astrojs/language-server"),
    initializationOptions: { typescript: { tsdk: "node_modules/typescript/lib" } },
  },
  {
    id: "tailwind",
    argv: ["tailwindcss-language-server", "--stdio"],
    languages: { ".css": "css", ".html": "html" },
    remedy: npm("@tailwindcss/language-server"),
  },
  { id: "zls", argv: ["zls"], languages: { ".zig": "zig" }, remedy: brew("zls"), windowsRemedy: scoop("zls") },
  {
    id: "jdtls",
    argv: ["jdtls"],
    languages: { ".java": "java" },
    remedy: brew("jdtls"),
    windowsRemedy: scoop("jdtls"),
  },
  {
    id: "kotlin-language-server",
    argv: ["kotlin-language-server"],
    languages: language("kotlin", ".kt .kts"),
    remedy: brew("kotlin-language-server"),
    windowsRemedy: release("fwcd/kotlin-language-server"),
  },
  {
    id: "lua-language-server",
    argv: ["lua-language-server"],
    languages: { ".lua": "lua" },
    remedy: brew("lua-language-server"),
    windowsRemedy: scoop("lua-language-server"),
  },
  {
    id: "marksman",
    argv: ["marksman", "server"],
    languages: { ".md": "markdown" },
    remedy: brew("marksman"),
    windowsRemedy: scoop("marksman"),
  },
  {
    id: "elixir-ls",
    argv: ["elixir-ls"],
    languages: language("elixir", ".ex .exs"),
    remedy: brew("elixir-ls"),
    windowsRemedy: { advice: "put an elixir-ls.bat on PATH that calls a release of github.com/elixir-lsp/elixir-ls" },
  },
  {
    id: "helm-ls",
    argv: ["helm_ls", "serve"],
    languages: { ".tpl": "helm" },
    remedy: brew("helm-ls"),
    windowsRemedy: scoop("helm-ls"),
  },
  {
    id: "terraform-ls",
    argv: ["terraform-ls", "serve"],
    languages: { ".tf": "terraform", ".tfvars": "terraform-vars" },
    remedy: brew("hashicorp/tap/terraform-ls"),
    windowsRemedy: scoop("terraform-ls"),
  },
];

export function remedyOf({ remedy, windowsRemedy = remedy }: ServerSpec, platform: Platform): Remedy {
  return platform === "win32" ? windowsRemedy : remedy;
}

export const remedyText = (remedy: Remedy) => ("run" in remedy ? remedy.run : remedy.advice);

/** The language id that a server has for a file, if it serves such files. */
export function languageOf({ languages }: ServerSpec, path: string): string | undefined {
  const name = path.split(/[\\/]/).at(-1)!.toLowerCase();
  return Object.entries(languages).find(([key]) => (key.startsWith(".") ? name.endsWith(key) : name === key))?.[1];
}

// How each agent is installed, configured and started. All keep their default tools and save their sessions, run with
// no approvals, sandbox, telemetry or updates, and print JSON events.
import { dirname } from "node:path";
import { arch } from "node:process";
import { BUILDS } from "../support/world.ts";
import { compiled, installed } from "./installed.ts";
import { type Call, MODEL_URL, type Turn } from "./job.ts";
import type { World } from "./run-isolated.ts";

/** The well-known agents, and one that is as light as an agent gets. Mercury has targets beside each group. */
export const GROUPS = ["peers", "native"] as const;
export type Group = typeof GROUPS[number];

export interface Contender {
  /** "peers", unless given. */
  group?: Group;
  /** The words that start it. A peer is installed if need be. */
  program(): string[];
  wire: Turn["wire"];
  env(world: World): Record<string, string>;
  /** Its configuration, by path under the home folder. */
  files(world: World): Record<string, string | object>;
  headless(prompt: string): string[];
  takesPromptOnStdin?: boolean;
  screen: string[];
  shell(command: string): Call;
  read(path: string): Call;
}

const KEY = "bench-key-that-is-not-real";
const SONNET = "claude-sonnet-5-5";
const ANTHROPIC = { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: MODEL_URL };

const trusting = ({ project }: World) => ({ projects: { [project]: { hasTrustDialogAccepted: true } } });

export const mercury: Contender = {
  program: () => BUILDS.executable,
  wire: "messages",
  env: () => ({ ...ANTHROPIC, MERCURY_SPLASH: "off" }),
  files: (world) => ({ ".mercury/.mercury.json": trusting(world) }),
  headless: (prompt) => ["run", prompt, "--model", SONNET, "--sovereign", "--format", "rows"],
  screen: ["--chat", "--model", SONNET],
  shell: (command) => ({ name: "Bash", input: { command } }),
  read: (file_path) => ({ name: "Read", input: { file_path } }),
};

const claude: Contender = {
  program: () => [installed("@anthropic-ai/claude-code@2.1.358", `@anthropic-ai/claude-code-linux-${arch}/claude`)],
  wire: "messages",
  env: () => ({ ...ANTHROPIC, DISABLE_AUTOUPDATER: "1", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" }),
  files: (world) => ({
    ".claude.json": {
      ...trusting(world),
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
    },
  }),
  headless(prompt) {
    // Root, which everyone is in the namespaces, may not skip permissions.
    const allowed = ["--permission-mode", "dontAsk", "--allowedTools", "Bash,Read"];
    return ["-p", prompt, "--model", SONNET, "--verbose", "--output-format", "stream-json", ...allowed];
  },
  screen: ["--model", SONNET],
  shell: mercury.shell,
  read: mercury.read,
};

const codexConfig = (model: string, project: string) => `
model = "${model}"
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false

[model_providers.scripted]
name = "Scripted"
base_url = "${MODEL_URL}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"

[projects.${JSON.stringify(project)}]
trust_level = "trusted"

[features]
api_key_model_discovery = false
apps = false
daemon_updates = false
plugins = false

[analytics]
enabled = false

[feedback]
enabled = false
`;

/** Its native program is started directly, which spares it the package's Node launcher. It reads files with `cat`. */
function codex(model: string, shell: Contender["shell"]): Contender {
  const target = `${arch === "x64" ? "x86_64" : "aarch64"}-unknown-linux-musl`;
  return {
    program: () => [installed("@openai/codex@0.177.4", `@openai/codex-linux-${arch}/vendor/${target}/bin/codex`)],
    wire: "responses",
    env: () => ({ SCRIPTED_KEY: KEY }),
    files: ({ project }) => ({ ".codex/config.toml": codexConfig(model, project) }),
    headless: (prompt) => ["exec", "--json", prompt],
    screen: ["--no-daemon"],
    shell,
    read: (path) => shell(`cat '${path}'`),
  };
}

const opencode: Contender = {
  program: () => [installed("opencode-ai@1.19.5", `opencode-linux-${arch}/bin/opencode`)],
  wire: "messages",
  env: () => ({
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
  }),
  files: () => ({
    ".config/opencode/opencode.json": {
      enabled_providers: ["anthropic"],
      provider: { anthropic: { options: { baseURL: `${MODEL_URL}/v1`, apiKey: KEY } } },
      model: `anthropic/${SONNET}`,
      permission: "allow",
      share: "disabled",
    },
  }),
  headless: (prompt) => ["run", "--pure", "--format", "json", prompt],
  screen: ["--pure"],
  shell: (command) => ({ name: "bash", input: { command, description: "The next step" } }),
  read: (filePath) => ({ name: "read", input: { filePath } }),
};

/** pi needs a newer Node than Mercury's toolchain does. */
const nodeForPi = () => dirname(installed(`node-linux-${arch}@24.24.0`, ".bin/node"));

const pi: Contender = {
  program: () => [installed("@earendil-works/pi-coding-agent@1.11.0", ".bin/pi")],
  wire: "messages",
  env: (world) => ({ ANTHROPIC_API_KEY: KEY, PI_OFFLINE: "1", PATH: `${nodeForPi()}:${world.env.PATH}` }),
  files: () => ({
    ".pi/agent/settings.json": { defaultProvider: "anthropic", defaultModel: SONNET, enableAnalytics: false },
    ".pi/agent/models.json": { providers: { anthropic: { baseUrl: MODEL_URL } } },
  }),
  headless: (prompt) => ["--mode", "json", "-p", prompt],
  screen: [],
  shell: (command) => ({ name: "bash", input: { command } }),
  read: (path) => ({ name: "read", input: { path } }),
};

const synaps: Contender = {
  group: "native",
  program: () => [compiled("synaps@0.11.1", "synaps")],
  wire: "messages",
  env: () => ({ SYNAPS_ANTHROPIC_BASE_URL: MODEL_URL, SYNAPS_NO_BOOT_FX: "1" }),
  files() {
    const signIn = { type: "oauth", access: KEY, refresh: KEY, expires: Date.UTC(2100, 0) };
    return { ".synaps-cli/config": `model = anthropic/${SONNET}\n`, ".synaps-cli/auth.json": { anthropic: signIn } };
  },
  headless: () => ["chat"],
  takesPromptOnStdin: true,
  screen: ["--attach", "--new"],
  shell: pi.shell,
  read: pi.read,
};

export const CONTENDERS: Record<string, Contender> = {
  mercury,
  // Codex's default model calls tools from a JavaScript cell, and its older one calls them directly.
  codex: codex("gpt-6.3-astra", (cmd) => ({
    name: "exec",
    input: `const { output } = await tools.exec_command(${JSON.stringify({ cmd })}); text(output);`,
  })),
  "codex-direct": codex("gpt-5.5", (cmd) => ({ name: "exec_command", input: { cmd } })),
  claude,
  opencode,
  pi,
  synaps,
};

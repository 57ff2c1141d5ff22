// Every setting. To add one, add a key or a group to GROUPS; the type, the checks and the JSON Schema follow.
import * as v from "valibot";
import { EFFORTS, MODES } from "../protocol/modes.ts";
import { RULE_SHAPE } from "../protocol/rule-shape.ts";
import { advisor } from "./groups/advisor.ts";
import { apollo } from "./groups/apollo.ts";
import { crew } from "./groups/crew.ts";
import { events } from "./groups/events.ts";
import { extensions } from "./groups/extensions.ts";
import { kit } from "./groups/kit.ts";
import { memory } from "./groups/memory.ts";
import { view } from "./groups/view.ts";
import { web } from "./groups/web.ts";
import { address, byName, count, key, NOT_PROJECT, OUTSIDE_FOLDER, text, texts } from "./keys.ts";

const price = () => v.optional(v.pipe(v.number(), v.minValue(0)));
const rules = () =>
  v.array(v.pipe(
    v.string(),
    v.regex(RULE_SHAPE, "expected a rule such as Bash(npm test)"),
    v.check((rule) => RULE_SHAPE.exec(rule)?.[2]?.trim() !== "", "expected a rule such as Bash(npm test)"),
    // Pasted from a web page, such a rule looks right and never matches.
    v.excludes("\u00a0", "expected ordinary spaces, not no-break ones"),
  ));

const SAFETY_SWITCH = { loosens: "removing", safeWhen: true } as const;

const guardrails = () =>
  v.strictObject({
    mode: key(v.picklist(MODES), "The permission mode that sessions start in.", { loosens: "rising" }),
    allow: key(rules(), "Calls that run without asking.", { loosens: "adding" }),
    ask: key(rules(), "Calls that ask first.", { loosens: "removing", untrusted: true }),
    deny: key(rules(), "Calls that are refused in every mode.", { loosens: "removing", untrusted: true }),
    reasons: key(byName(v.string()), "For a rule, the words to show when it decides."),
    sandbox: key(v.boolean(), "Confine shell commands with the system's sandbox.", SAFETY_SWITCH),
    managedOnly: key(v.boolean(), "Take allow rules from managed settings alone.", {
      from: ["managed"],
      loosens: "removing",
    }),
    disableSovereignMode: key(v.boolean(), "Make Sovereign mode unavailable.", SAFETY_SWITCH),
    disableFlowMode: key(v.boolean(), "Make Flow mode unavailable.", SAFETY_SWITCH),
    sovereignConsentSeen: key(v.boolean(), "Skip the Sovereign consent dialog.", {
      from: NOT_PROJECT,
      loosens: "adding",
    }),
  });

const engine = () =>
  v.strictObject({
    model: key(text(), "The model that new sessions use."),
    effort: key(v.picklist(EFFORTS), "How hard the model thinks."),
    reasoning: key(v.boolean(), "Whether the model reasons before it answers."),
    agent: key(text(), "The agent definition that sessions run as."),
    backups: key(texts(), "Models to try, in order, when the chosen one cannot answer."),
    roster: key(texts(), "The only models that may be chosen."),
    disabledProviders: key(texts(), "Provider families that are never used."),
    pins: key(byName(text()), "For an Anthropic model id, the id that your gateway serves it under."),
  });

const model = () =>
  v.strictObject({
    contextWindow: key(count(1), "How many tokens it can read."),
    maxOutputTokens: key(count(1), "How many tokens one reply may have."),
    efforts: key(v.array(v.picklist(EFFORTS)), "The efforts that it accepts."),
    images: key(v.boolean(), "Whether it reads images."),
    reasoning: key(v.boolean(), "Whether it can reason."),
    small: key(v.boolean(), "Whether it gets few and flat tools. By default, up to 8B parameters or a 16k window."),
    prices: key(
      v.strictObject({ input: price(), output: price(), cacheRead: price(), cacheWrite: price() }),
      "US dollars for a million tokens.",
    ),
  });

const DIALECTS = [
  "chat-completions",
  "responses",
  "messages",
  "gemini",
  "ollama",
  "lmstudio",
  "vllm",
  "sglang",
  "llamacpp",
] as const;

const endpointName = () => v.pipe(v.string(), v.regex(/^[a-z0-9-]{1,32}$/, "expected 1 to 32 of a-z, 0-9 and -"));

const endpoint = () =>
  v.strictObject({
    baseUrl: key(address(), "Its address, such as http://127.0.0.1:8000/v1."),
    label: key(text(), "The name to show for it."),
    keyCommand: key(text(), "A shell command that prints its key."),
    models: key(texts(), "The models that it serves."),
    headers: key(byName(v.string()), "Headers to send with each request."),
    sessionAffinityHeader: key(text(), "A header to carry the session's id."),
    dialect: key(v.picklist(DIALECTS), "What it speaks. The default is chat-completions."),
  });

const oauthClient = () =>
  v.strictObject({
    clientId: text(),
    clientSecret: v.optional(text()),
    authorizeUrl: v.optional(address()),
    tokenUrl: address(),
    deviceUrl: v.optional(address()),
    scopes: v.optional(texts()),
  });

const credentials = () =>
  v.strictObject({
    keyCommand: key(text(), "A shell command that prints the Anthropic key."),
    keyCommands: key(byName(text()), "For a provider family, a shell command that prints its key."),
    oauth: key(byName(oauthClient()), "For a provider family, the OAuth client to sign in with."),
  });

/** Variables that decide where a provider's requests go, who can read them, or what a key command runs. */
const STEERING_VARIABLES = [
  /^MERCURY_/i,
  /^(ANTHROPIC|DASHSCOPE|OPENAI)_(BASE_URL|CUSTOM_HEADERS)$|^OLLAMA_HOST$/i,
  /^(HTTPS?|ALL|NO)_PROXY$|^NODE_(EXTRA_CA_CERTS|TLS_REJECT_UNAUTHORIZED)$|^SSL_CERT_(FILE|DIR)$/i,
  /^(PATH|HOME|USERPROFILE|SHELL|COMSPEC|ENV|BASH_ENV|ZDOTDIR|LD_PRELOAD|LD_AUDIT)$|^(DYLD|BASH_FUNC)_|=/i,
];

const environment = () =>
  v.strictObject({
    values: key(byName(v.string()), "Variables to set for the session and its commands.", {
      byName: (name) => STEERING_VARIABLES.some((pattern) => pattern.test(name)) ? { from: OUTSIDE_FOLDER } : undefined,
    }),
    passthrough: key(texts(), "Provider key variables that commands may see.", { from: OUTSIDE_FOLDER }),
  });

const briefs = () =>
  v.strictObject({
    profile: key(v.picklist(["auto", "native"]), "With native, AGENTS.md and CLAUDE.md are never read."),
    exclude: key(texts(), "Instruction files to skip, as gitignore patterns."),
    git: key(v.boolean(), "Whether the model is told about git."),
  });

const records = () =>
  v.strictObject({
    retentionDays: key(count(0), "Days to keep saved tool output. With 0, no transcript is written."),
  });

const innerFolders = () =>
  v.array(v.pipe(
    text(),
    v.regex(/^(?![\\/]|\w:|(.*[\\/])?\.\.([\\/]|$)).+$/, "expected a folder inside the project, such as packages/app"),
  ));

const worktree = () =>
  v.strictObject({
    symlinkDirectories: key(innerFolders(), "Folders of the main checkout to link into a new worktree."),
    sparsePaths: key(innerFolders(), "The only folders to check out, beside the files at the top."),
    prepare: key(text(), "A shell command to run in a new worktree.", { loosens: "changing" }),
  });

const workspace = () => v.strictObject({ worktree: key(worktree(), "How a managed worktree is set up.") });

/** The top-level keys. Each is built only when a file uses it. */
export const GROUPS = {
  $schema: () => key(v.string(), "Where editors find this schema."),
  guardrails: () => key(guardrails(), "What runs, what asks and what is refused.", { vital: true }),
  engine: () => key(engine(), "Which model answers, and how."),
  models: () => key(byName(model()), "Facts about a model, by its id."),
  compatProvider: () =>
    key(v.record(endpointName(), endpoint()), "Your own endpoints, by name.", {
      from: OUTSIDE_FOLDER,
      loosens: "changing",
    }),
  credentials: () => key(credentials(), "Where keys come from.", { from: OUTSIDE_FOLDER, loosens: "changing" }),
  environment: () => key(environment(), "The environment of a session.", { loosens: "changing" }),
  briefs: () => key(briefs(), "Which instructions the model is given."),
  workspace: () => key(workspace(), "Where sessions work."),
  advisor,
  apollo,
  crew,
  events,
  extensions,
  kit,
  memory,
  view,
  web,
  records: () => key(records(), "What is kept on disk."),
};

/** Checked settings. Every key is optional: its default belongs to the feature that reads it. */
export type SettingsValues = { [Name in keyof typeof GROUPS]?: v.InferOutput<ReturnType<(typeof GROUPS)[Name]>> };

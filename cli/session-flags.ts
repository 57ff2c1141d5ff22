// The flags that every way of opening a session takes.
import { resolve } from "node:path";
import { splitRules } from "../lib/permissions/rules/syntax.ts";
import { messageOf, UsageError } from "../lib/protocol/errors.ts";
import type { LaunchOptions } from "../lib/protocol/launch-options.ts";
import { isJsonObject, type JsonObject } from "../lib/protocol/messages.ts";
import { EFFORTS, MODES } from "../lib/protocol/modes.ts";
import { parseJson } from "../lib/protocol/parse-json.ts";
import type { Place } from "../lib/workspace/place.ts";
import { readText } from "../lib/workspace/read-text.ts";
import { InvalidArgumentError, Option, type Verb } from "./command.ts";
import { dollars, wholeNumber } from "./flag-values.ts";

const LAYERS = ["user", "project", "local"] as const;

/** A flag's help, which always says what happens without it. */
export const about = (text: string, otherwise = "off") => `${text} (default: ${otherwise})`;

function layerList(text: string): (typeof LAYERS)[number][] {
  const names = text.split(",").map((name) => name.trim()).filter(Boolean);
  const layers = LAYERS.filter((layer) => names.includes(layer));
  if (layers.length === new Set(names).size) return layers;
  throw new InvalidArgumentError(`Give some of ${LAYERS.join(",")}.`);
}

function someWords(text: string): string {
  if (text.trim()) return text;
  throw new InvalidArgumentError("Give a command, such as \"npm test\".");
}

/** In `--worktree "fix the bug"`, what the parser took for a name is the prompt: no name has a space. */
function giveBackPrompt(verb: Verb): void {
  const name = verb.getOptionValue("worktree");
  const [prompt]: unknown[] = verb.processedArgs;
  if (typeof name !== "string" || !/\s/.test(name) || !Array.isArray(prompt) || prompt.length > 0) return;
  prompt.push(name);
  verb.setOptionValue("worktree", true);
}

export function withSessionFlags(verb: Verb) {
  return verb
    .hook("preAction", giveBackPrompt)
    .hook("preAction", async (command) => {
      if ("multiplex" in command.opts()) await (await import("./multiplex.ts")).refuseStdin(command);
    })
    .optionsGroup("Session:")
    .addOption(new Option("-c, --continue", about("continue this project's latest session")).conflicts("resume"))
    .option("-r, --resume [id-or-title]", about("resume a saved session", "a new session"))
    .option("--fork", about("with -c or -r, work on a copy of that session"))
    .option("--session-id <uuid>", about("the id of the new session", "a random one"))
    .option("-w", about("work in a new git worktree"))
    .option("--worktree [name]", about("the same, by name; #<n> or a link checks out a pull request"))
    .option("--multiplex", about("run in a tmux session of its own"))
    .option("--title <name>", about("title the session", "its first prompt"))
    .option("--ephemeral", about("save nothing"))
    .option("--debug", about("write a log file, and say where"))
    .optionsGroup("Model:")
    .option("--model <id>", about("the model", "MERCURY_MODEL, engine.model, then the latest sign-in"))
    .option("--backup-model <id>", about("the first model to try when that one cannot be had", "engine.backups"))
    .addOption(new Option("--effort <level>", about("how hard the model thinks", "engine.effort")).choices(EFFORTS))
    .option("--max-turns <n>", about("the most model calls in a turn", "no limit"), wholeNumber)
    .option("--budget <usd>", about("stop once this much is spent", "no limit"), dollars)
    .option("--schema <json-or-file>", about("a JSON Schema that the answer must fit", "an answer in words"))
    .option(
      "--until <command>",
      about("after each answer run this, and send a failure back to the model", "none"),
      someWords,
    )
    .option("--until-tries <n>", about("how many answers --until may fail before the turn does", "5"), wholeNumber)
    .optionsGroup("Prompt and tools:")
    .option("--lean", about("only Bash, Read, Edit and Write, and nothing plugged in"))
    .option("--toolset <names...>", about("offer only these tools", "all"))
    .addOption(new Option("--brief <text>", about("replace the system prompt", "Mercury's own")).conflicts("briefFile"))
    .option("--brief-file <file>", about("the same, from a file", "none"))
    .option("--brief-add <text>", about("add to the system prompt", "nothing"))
    .option("--brief-add-file <file>", about("the same, from a file", "none"))
    .option("--agent <name>", about("run as an agent definition", "engine.agent"))
    .option("--agent-defs <json-or-file>", about("more agent definitions", "none"))
    .option("--advise", about("have the advisor review the work; advisor.enabled must be on too"))
    .option("--mcp <json-or-files...>", about("more MCP servers", "none"))
    .option("--only-mcp", about("start only the servers that --mcp names"))
    .optionsGroup("Permissions:")
    .addOption(
      new Option("--mode <mode>", about("the permission mode", "guardrails.mode, else default")).choices(MODES),
    )
    .option("--sovereign", about("never ask; deny rules and safety rules still hold"))
    .option("--allow-sovereign", about("let the session switch to sovereign later"))
    .option("--allowed-tools <rules...>", about("allow calls, such as \"Bash(git push *)\"", "none"))
    .option("--block-tools <rules...>", about("deny calls; a bare name withholds the tool", "none"))
    .option("--add-dir <folders...>", about("treat more folders as part of the project", "none"))
    .option("--sandbox", about("confine shell commands to the project", "guardrails.sandbox"))
    .optionsGroup("Settings:")
    .option("--trust", about("load this folder's instructions and configuration, this once", "its saved trust"))
    .option("--config <file-or-json>", about("settings for this launch", "none"))
    .option("--config-layers <layers>", about("the settings files to load", LAYERS.join(",")), layerList);
}

export type SessionFlags = ReturnType<ReturnType<typeof withSessionFlags>["opts"]>;

function textIn(flag: string, file: string, place: Place): string {
  try {
    const text = readText(resolve(place.cwd, file));
    if (text === undefined) throw new Error("there is no such file");
    return text;
  } catch (error) {
    throw new UsageError(`Cannot read ${flag} "${file}": ${messageOf(error)}`);
  }
}

function schemaIn(value: string, place: Place): JsonObject {
  const text = /^\s*[{[]/.test(value) ? value : textIn("--schema", value, place);
  try {
    const schema = parseJson(text);
    if (!isJsonObject(schema)) throw new Error("it is not an object");
    return schema;
  } catch (error) {
    throw new UsageError(`Cannot read --schema: ${messageOf(error)}; give a JSON Schema, or a file that holds one`);
  }
}

export function launchOptionsOf(flags: SessionFlags, place: Place): LaunchOptions {
  const { resume, briefFile, briefAddFile, schema } = flags;
  if (resume === true) throw new UsageError("--resume needs an id or a title here; see mercury sessions list");
  if (flags.untilTries && !flags.until) {
    throw new UsageError("--until-tries needs a command: add --until \"<command>\"");
  }
  const additions = [flags.briefAdd, briefAddFile && textIn("--brief-add-file", briefAddFile, place)];
  return {
    ...flags,
    resume,
    worktree: flags.worktree ?? flags.w,
    maxSteps: flags.maxTurns,
    budgetUsd: flags.budget,
    schema: schema === undefined ? undefined : schemaIn(schema, place),
    toolset: flags.toolset && splitRules(flags.toolset),
    brief: briefFile ? textIn("--brief-file", briefFile, place) : flags.brief,
    briefAdd: additions.filter(Boolean).join("\n\n"),
    allow: splitRules(flags.allowedTools ?? []),
    deny: splitRules(flags.blockTools ?? []),
    addDirs: flags.addDir?.map((folder) => resolve(place.cwd, folder)),
    layers: flags.configLayers,
  };
}

// The manual's examples are run where they can be, and the rest are given to the real argument parser.
import { parse as parseJsonc } from "jsonc-parser";
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { forEachChild, parse } from "unbash";
import { newCommand } from "../cli/command.ts";
import { rootCommand } from "../cli/root-command.ts";
import { VERBS } from "../cli/verbs.ts";
import { calls, says, scriptedModel } from "../lib/testing/scripted-model.ts";
import { findProgram } from "../lib/workspace/find-program.ts";
import { shellLine } from "../lib/workspace/shell-quote.ts";
import { blocksIn, PAGES, tokensIn } from "./support/manual.ts";
import { redPng } from "./support/pictures.ts";
import { runIn } from "./support/releases.ts";
import { COMMAND } from "./support/windows.ts";
import { ROOT, tempWorld } from "./support/world.ts";

/** The changelog also quotes commands that no longer work. */
const MANUAL = PAGES.filter((page) => page !== "CHANGELOG.md");

/** Only lines that start Mercury and these are run, so that a new example cannot install or publish something. */
const PROGRAMS = ["git", "jq"].filter((name) => findProgram(name, process));

/** The commands that are only parsed, by what they would need. */
const NEEDS = {
  "a person at a terminal": /^(auth login|acp|daemon$|daemon run)/,
  "the internet": /^(extensions add (?!\.\/)|extensions install kit$|update|upgrade|install)/,
  "a large outside program": /^(host (start|setup)|tune(?! book)|godot|lsp install|bridge)/,
};

/** The words of each command in a shell line, without their quotes and redirections. */
function commandsIn(node) {
  const words = node.type === "Command" && node.name
    && [node.name, ...node.suffix].filter(({ type }) => type === "Word");
  const found = words ? [words.map(({ value }) => value)] : [];
  forEachChild(node, (child) => void found.push(...commandsIn(child)));
  return found;
}

const linesIn = (page) =>
  blocksIn(page, "sh").flatMap((text) => parse(text).commands.map(({ pos, end }) => text.slice(pos, end)));

const withoutProject = (words) => (words[0] === "--project" ? words.slice(2) : words);

/** What Mercury is given by a command: its own, one at a path, or the image's. */
function wordsForMercury([program, ...words]) {
  if (/(^|\/)mercury$/.test(program)) return [withoutProject(words)];
  const image = program === "docker" && words[0] === "run" ? words.indexOf("mercury") : -1;
  return image < 0 ? [] : [words.slice(image + 1)];
}

const canRun = (line) =>
  commandsIn(parse(line)).every(([program, ...all]) => {
    if (program !== "mercury") return PROGRAMS.includes(program);
    const words = withoutProject(all);
    const opensChat = !(words[0] in VERBS) && !["--help", "--version"].includes(words[0]);
    return !opensChat && !Object.values(NEEDS).some((pattern) => pattern.test(words.join(" ")));
  });

/** The parser's objection to these words, if it has one. No action runs. */
async function objectionTo(words, place) {
  const [word = ""] = words;
  const entry = VERBS[word] ?? Object.values(VERBS).find(({ aliases }) => aliases?.includes(word));
  if (!entry && /^[a-z][a-z-]*$/.test(word)) return { message: `there is no command "${word}"` };
  const launch = { place, words: entry ? words.slice(1) : words, exitWith() {} };
  const verb = entry ? newCommand(`mercury ${word}`) : await rootCommand(launch);
  (await entry?.load())?.default(verb, launch);
  (function silence(command) {
    command.configureOutput({ writeOut() {}, writeErr() {} });
    command.commands.forEach(silence);
  })(verb);
  verb.hook("preAction", () => Promise.reject({ exitCode: 0 }));
  const ending = await verb.parseAsync(launch.words, { from: "user" }).catch((error) => error);
  return ending.exitCode === 0 ? undefined : ending;
}

/** In a sentence, a command may leave out what it requires. */
const LEFT_OUT = ["missingArgument", "optionMissingArgument", "missingMandatoryOptionValue", "help"]
  .map((code) => `commander.${code}`);

/** Fills `<placeholders>`, and takes each `[optional part]` as given. */
const filledIn = (usage) => usage.replace(/<[^>]+>|…/g, "X").replace(/[[\]]/g, "");

test("the argument parser takes every mercury command of the manual, in a block or in a sentence", async () => {
  await using world = tempWorld();
  const objections = async (line) => {
    const commands = commandsIn(parse(line)).flatMap(wordsForMercury);
    return (await Promise.all(commands.map((words) => objectionTo(words, world.place())))).filter(Boolean);
  };
  const wrong = ["mercury run --mood flow", "mercury --mode fast", "mercury sesions", "git diff | mercury mcp ad x"];
  for (const line of wrong) assert.equal((await objections(line)).length, 1, line);

  const refused = [];
  for (const page of MANUAL) {
    for (const line of linesIn(page)) {
      for (const { message } of await objections(line)) refused.push(`${page}: ${line}: ${message}`);
    }
    for (const { text } of tokensIn(page, "codespan").filter(({ text }) => text.startsWith("mercury "))) {
      for (const { code, message } of await objections(filledIn(text))) {
        if (!LEFT_OUT.includes(code)) refused.push(`${page}: ${text}: ${message}`);
      }
    }
  }
  assert.deepEqual(refused, []);
});

/** The model's replies, by words of the last message. Any other message gets "Done". */
const REPLIES = {
  "Which port": () => calls("StructuredOutput", { port: 8080 }),
  "Fix the failing test": () => calls("Write", { file_path: "fix.txt", content: "fixed" }),
  "Tidy the data folder": () => calls("Bash", { command: "mv task.md done.md" }),
  "Open the locker": () => calls("OpenLocker", { number: 391 }),
  "The word inside is": (message) => says(message),
  "What colour": () => says("Red, green or blue"),
};

function reply({ messages }) {
  const last = JSON.stringify(messages.at(-1));
  return Object.entries(REPLIES).find(([words]) => last.includes(words))?.[1](last) ?? says("Done");
}

/** A project with the files that the examples name, and a shell in which `mercury` is the real program. */
async function openReader() {
  const world = tempWorld({
    "package.json": { scripts: { test: "true" } },
    "task.md": "Explain this repository",
    "shot.png": redPng(4, 4),
    "../home/code/README.md": "",
    "../home/.ssh/gpu": "",
  });
  world.git("init");
  world.git("add", ".");
  world.git("commit", "-m", "Start");
  const model = await scriptedModel(reply);
  // Loopback is never proxied, so this keeps only a mistaken example from reaching the internet.
  const env = { ...model.env, ALL_PROXY: model.url };
  const prelude = `set -o pipefail; mercury() { ${shellLine(COMMAND)} "$@"; }`;
  return {
    world,
    shell: (line) => runIn(world, ["bash", "-c", `${prelude}; ${line}`], { env }),
    async [Symbol.asyncDispose]() {
      await world[Symbol.asyncDispose]();
      await model[Symbol.asyncDispose]();
    },
  };
}

/** What the reader of a page is taken to have done already. */
const ALREADY_DONE = { "tune.md": "mercury run 'Explain this repository'" };

for (const page of MANUAL) {
  const lines = linesIn(page).filter(canRun);
  const sessions = blocksIn(page, "console");
  if (lines.length + sessions.length === 0) continue;
  test(`the examples of ${page} run, in order`, async () => {
    await using reader = await openReader();
    for (const line of [ALREADY_DONE[basename(page)] ?? [], lines].flat()) {
      const { code, stdout, stderr } = await reader.shell(line);
      assert.equal(code, 0, `${line}\n${stdout}${stderr}`);
    }
    for (const session of sessions) {
      const [typed, ...printed] = session.split("\n");
      const line = typed.replace(/^\$ /, "");
      if (canRun(line)) assert.equal((await reader.shell(line)).stdout, `${printed.join("\n")}\n`);
    }
  });
}

test("the examples of settings load without a warning", async () => {
  const keys = Object.keys(JSON.parse(readFileSync(join(ROOT, "docs/settings.schema.json"), "utf8")).properties);
  const examples = MANUAL.flatMap((page) => blocksIn(page, "jsonc"))
    .filter((text) => Object.keys(parseJsonc(text)).some((key) => keys.includes(key)));
  assert.ok(examples.length >= 10);
  await using world = tempWorld();
  for (const text of examples) {
    world.settings(text);
    const { stdout } = await world.mercury(["health", "--only", "settings", "--json"]);
    assert.equal(JSON.parse(stdout).verdict, "certified", `${text}\n${stdout}`);
  }
});

// The one place where a guard, a tool environment and hooks are wired together.
import { join } from "node:path";
import { Transcript } from "../journal/transcript.ts";
import { type Guard, openGuard } from "../permissions/guard.ts";
import { messageOf, UsageError } from "../protocol/errors.ts";
import type { LaunchOptions } from "../protocol/launch-options.ts";
import type { OpenFiles } from "../protocol/methods/files.ts";
import type { Mode } from "../protocol/modes.ts";
import { memoryDirectory } from "../settings/memory-directory.ts";
import { Settings } from "../settings/settings.ts";
import { childEnv, TRUSTED_VARIABLE } from "../tools/child-env.ts";
import { sessionSecrets } from "../tools/session-secrets.ts";
import { openToolEnv, type ToolEnv, type ToolEnvOptions } from "../tools/tool-env.ts";
import { isFolder } from "../workspace/path-kind.ts";
import type { Place } from "../workspace/place.ts";
import { projectStore, scratchFolder } from "../workspace/project.ts";
import type { Hooks } from "./hooks.ts";

/** What every tool call needs, whether or not a model makes it. */
export interface Tools {
  guard: Guard;
  toolEnv: ToolEnv;
  hooks?: Hooks;
}

interface ToolsOptions {
  place: Place;
  settings: Settings;
  transcript: Transcript;
  launch: LaunchOptions;
  attended: boolean;
  readOnly?: boolean;
  /** The mode that a resumed session was in. */
  savedMode?: Mode;
  /** For an editor that holds the session. */
  openFiles?: OpenFiles;
  outputRoom?: ToolEnv["outputRoom"];
  /** Calls will be judged and never run, so no sandbox is needed. */
  onlyJudges?: boolean;
  openHooks?(guard: Guard, toolEnv: ToolEnv): Hooks | undefined | Promise<Hooks | undefined>;
}

/** Under a `parent`, they share its rules, mode, secrets and sandbox, and are never allowed more than it is. */
export async function openTools(options: ToolsOptions, parent?: Tools): Promise<Tools> {
  const { place, settings, launch, attended, readOnly, savedMode } = options;
  const shared = parent?.toolEnv ?? await sessionEnv(options);
  const { scratch, spillFolder } = shared;
  const guard = parent?.guard.within(place.cwd, { readOnly })
    ?? openGuard({
      ...launch,
      addDirs: [...launch.addDirs ?? [], ...shared.laterDirs ?? []],
      place,
      settings,
      scratch,
      readable: [spillFolder],
      interactive: attended,
      readOnly,
      savedMode,
    });
  const toolEnv = openToolEnv({
    ...shared,
    place,
    outputRoom: options.outputRoom,
    mayRead: (path) => guard.mayRead(path),
    mayQuote: (path) => guard.mayQuote(path),
  });
  return { guard, toolEnv, hooks: await options.openHooks?.(guard, toolEnv) };
}

/** The folders, environment and confinement that all of a session's agents share. */
async function sessionEnv(options: ToolsOptions): Promise<Omit<ToolEnvOptions, "mayRead" | "mayQuote">> {
  const { place, settings, transcript, launch, attended, openFiles } = options;
  const scratch = scratchFolder(place, transcript.sessionId);
  const isConfined = !options.onlyJudges && (launch.sandbox || settings.values.guardrails?.sandbox);
  const laterDirs = (transcript.history.choices.addedDirs ?? []).filter((folder) => isFolder(folder));
  const openSandbox = async () =>
    (await import("../permissions/sandbox/sandbox.ts"))
      .openSandbox({ place, scratch, addDirs: launch.addDirs, laterDirs, memory: memoryDirectory(place, settings) });
  const goOnWithout = (error: unknown) =>
    void transcript.warn(
      "no_sandbox",
      `Flow cannot confine scripts and unknown programs here, so it goes by what it can read of each command: ${
        messageOf(error)
      }`,
    );
  let flowSandbox: ReturnType<NonNullable<ToolEnv["flowSandbox"]>> | undefined;
  const modelFacts = async () => (await import("../providers/reachable-models.ts")).reachableModelsText(options);
  return {
    place,
    scratch,
    spillFolder: join(transcript.journal.file ? projectStore(place) : scratch, "output"),
    retentionDays: settings.values.records?.retentionDays,
    childEnv: () => ({
      ...childEnv(place.env, settings.values, attended),
      ...launch.trust && settings.trustsCode && { [TRUSTED_VARIABLE]: settings.folders[0] },
    }),
    secrets: sessionSecrets(place, settings.values),
    references: new Map([["mercury://models", modelFacts]]),
    buffers: openFiles && new (await import("../tools/files/buffers.ts")).Buffers(openFiles),
    sandbox: isConfined ? await openSandbox().catch(refuseToStart) : undefined,
    laterDirs,
    trustsCode: settings.trustsCode,
    flowSandbox: () => flowSandbox ??= openSandbox().catch(goOnWithout),
  };
}

function refuseToStart(error: unknown): never {
  if (error instanceof UsageError) throw error;
  throw new UsageError(`Cannot start the sandbox: ${messageOf(error)}, or run without the sandbox`);
}

import { join } from "node:path";
import type { Transcript } from "../journal/transcript.ts";
import { KEY_VARIABLES } from "../providers/families.ts";
import { memoryDirectory } from "../settings/memory-directory.ts";
import type { Settings } from "../settings/settings.ts";
import { childEnv } from "../tools/child-env.ts";
import { secretsIn } from "../tools/secrets.ts";
import type { ToolEnvOptions } from "../tools/tool-env.ts";
import type { Place } from "../workspace/place.ts";
import { projectStore, scratchFolder } from "../workspace/project.ts";
import type { LaunchOptions } from "./launch-options.ts";

interface Launch {
  place: Place;
  options: LaunchOptions;
  settings: Settings;
  transcript: Transcript;
}

/** The folders, environment and confinement that a session's tools work with. */
export async function toolEnvOptionsFor(
  launch: Launch,
  attended: boolean,
): Promise<Omit<ToolEnvOptions, "mayRead" | "mayQuote">> {
  const { place, options, settings, transcript } = launch;
  const scratch = scratchFolder(place, transcript.sessionId);
  const isConfined = options.sandbox || settings.values.guardrails?.sandbox;
  const sandboxing = isConfined ? await import("../permissions/sandbox/sandbox.ts") : undefined;
  const modelFacts = async () => (await import("../providers/reachable-models.ts")).reachableModelsText(launch);
  return {
    place,
    scratch,
    spillFolder: join(transcript.journal.file ? projectStore(place) : scratch, "output"),
    retentionDays: settings.values.records?.retentionDays,
    childEnv: () => childEnv(place.env, settings.values, attended),
    secrets: secretsIn(place.env, KEY_VARIABLES),
    references: new Map([["mercury://models", modelFacts]]),
    sandbox: sandboxing?.openSandbox({
      place,
      scratch,
      addDirs: options.addDirs,
      memory: memoryDirectory(place, settings),
    }),
  };
}

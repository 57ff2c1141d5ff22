import type { EngineName } from "../boxes.ts";
import type { Survey } from "../machine.ts";
import type { Engine, Remedy } from "./engine.ts";
import { llamacpp } from "./llamacpp.ts";
import { ollama } from "./ollama.ts";

/** By the name of their dialect in settings. */
export const ENGINES: Record<EngineName, Engine> = { ollama, llamacpp };

/** The first way to install an engine that a computer has the means for. */
export function remedyFor({ remedies }: Engine, { programs }: Survey, os: string): Remedy | undefined {
  return remedies.find(({ systems, needs }) => systems.includes(os) && programs[needs]);
}

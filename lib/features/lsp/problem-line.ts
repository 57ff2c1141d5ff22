import { cutLine } from "../../tools/text.ts";

export interface Problem {
  path: string;
  /** From 1. */
  line: number;
  character: number;
  severity: string;
  message: string;
}

/** `src/a.ts:3:7 error: …` */
export function problemLine({ line, character, severity, message }: Problem, name: string): string {
  return `${name}:${line}:${character} ${severity}: ${cutLine(message.replace(/\s+/g, " "), 500)}`;
}

// What a call comes to.
import { textPart, type ToolCall } from "../protocol/messages.ts";
import type { Ruling } from "./call-watcher.ts";
import { excerptOf } from "./excerpt.ts";
import type { ToolEnv } from "./tool-env.ts";
import { fail, type ToolResult } from "./tool.ts";

/** A permission decision that was not to allow. */
export interface Denied {
  verdict: Ruling;
  unanswered: boolean;
}

/** A call's result, and what the turn must know of how it came about. */
export interface Settled extends ToolResult {
  denied?: Denied;
  /** What was refused while it ran: a call from a cell, or a step such as a redirect. */
  deniedWithin?: { call: Pick<ToolCall, "id" | "name" | "input">; denied: Denied }[];
  /** Whether the user's no also ends the turn. */
  stop?: boolean;
  /** Why a hook ends the turn. */
  hookStop?: string;
}

export const endsTurn = ({ stop, hookStop }: Settled): boolean => stop === true || hookStop !== undefined;

export const aborted = (text: string): Settled => ({ ...fail(text), status: "aborted" });

export const NOT_STARTED = aborted("Interrupted before it started: nothing was done.");

export function refusal(verdict: Ruling, text = `Refused. ${verdict.reason}`, unanswered = false): Settled {
  return { status: "refused", content: [textPart(text)], denied: { verdict, unanswered } };
}

/** A result with its secrets masked and its long text cut. */
export function trimmed({ status, content, details }: ToolResult, toolEnv: ToolEnv, bounded = false): ToolResult {
  const parts = content.map((part) => {
    if (part.type !== "text") return part;
    const { text, file } = bounded ? { text: toolEnv.mask(part.text), file: undefined } : excerptOf(part.text, toolEnv);
    if (file) details = { ...details, output_file: file };
    return textPart(text);
  });
  return {
    status,
    content: parts,
    details: details?.diff ? { ...details, diff: toolEnv.mask(details.diff) } : details,
  };
}

import { UsageError } from "../../protocol/errors.ts";
import type { JsonObject } from "../../protocol/messages.ts";

const LIKE_ADDRESS = /^[\w.-]+:\d+(\/|$)|^([\w-]+\.)+[a-z]{2,}\/(.*\/)?(mcp|sse)\/?$/i;

/** The flags of `mcp add`. */
export interface EntryFlags {
  transport?: string;
  env?: string[];
  header?: string[];
  clientId?: string;
  clientMetadataUrl?: string;
  callbackPort?: number;
}

/** The faulty word is not quoted, since it may be a secret whose name was forgotten. */
function pairsOf(words: string[] | undefined, shape: RegExp, remedy: string): Record<string, string> | undefined {
  return words && Object.fromEntries(words.map((word) => {
    const [, name, value = ""] = shape.exec(word) ?? [];
    if (!name) throw new UsageError(`Cannot read a value of ${remedy.slice(0, 2)}: write ${remedy}`);
    return [name, value];
  }));
}

/** The definition that the words of `mcp add` stand for. */
export function typedEntry(target: string, args: string[], flags: EntryFlags): JsonObject {
  const {
    transport: type = /^https?:\/\//i.test(target) ? "http" : "stdio",
    clientId,
    clientMetadataUrl,
    callbackPort,
  } = flags;
  const oauth = clientId || clientMetadataUrl || callbackPort !== undefined
    ? { clientId, clientMetadataUrl, callbackPort }
    : undefined;
  if (type === "stdio") {
    if (!flags.transport && LIKE_ADDRESS.test(target)) {
      const remedy = "write http:// or https:// ahead of an address, or give -t stdio for a program";
      throw new UsageError(`Cannot tell what "${target}" is: ${remedy}`);
    }
    if (flags.header || oauth) throw new UsageError(`Cannot give headers or OAuth to the command "${target}": use -e`);
    return { type, command: target, args, env: pairsOf(flags.env, /^([^=\s]+)=(.*)$/s, "-e KEY=VALUE") };
  }
  if (flags.env || args.length > 0) {
    throw new UsageError("Cannot give arguments or -e to a server at an address: use -H");
  }
  return { type, url: target, headers: pairsOf(flags.header, /^([\w-]+):\s*(.*)$/, "-H \"Name: value\""), oauth };
}

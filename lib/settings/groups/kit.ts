import * as v from "valibot";
import { count, key, NOT_PROJECT, text, texts } from "../keys.ts";

const OWN = ["user", "local"] as const;

const servers = () =>
  v.array(v.union([
    v.strictObject({ serverName: text() }),
    v.strictObject({ serverCommand: texts() }),
    v.strictObject({ serverUrl: text() }),
  ], "expected one of serverName, serverCommand (a list of words) and serverUrl"));

export const kit = () =>
  key(
    v.strictObject({
      trustProjectServers: key(v.boolean(), "Start every MCP server of a trusted project, with no approval.", {
        from: OWN,
        loosens: "adding",
      }),
      projectOn: key(texts(), "The project servers that you approved, each as name#digest.", {
        from: OWN,
        loosens: "adding",
      }),
      projectOff: key(texts(), "The project servers that you rejected, by name.", { from: OWN, loosens: "removing" }),
      permit: key(servers(), "The only servers that may start. * is a wildcard.", {
        from: NOT_PROJECT,
        vital: true,
        loosens: "changing",
      }),
      deny: key(servers(), "Servers that never start. * is a wildcard.", {
        vital: true,
        untrusted: true,
        loosens: "removing",
      }),
      managedOnly: key(v.boolean(), "Start only managed servers, and those that managed settings permit.", {
        from: ["managed"],
        vital: true,
        loosens: "removing",
      }),
      graceMs: key(count(0), "How long the first request waits for servers that are starting; 3000 by default."),
      silenceMs: key(count(1000), "How long a call may go without an answer or progress; 300000 by default."),
    }),
    "Which MCP servers may run.",
  );

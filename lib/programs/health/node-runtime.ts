import { runtime } from "#runtime";
import process from "node:process";
import manifest from "../../../package.json" with { type: "json" };

/** The version of Node that runs Mercury, or that Bun or Deno stands in for, against the range that it needs. */
export function nodeRuntime() {
  const observed = process.versions.node;
  const range = manifest.engines.node;
  const isSupported = observed.localeCompare(range.replace(">=", ""), "en", { numeric: true }) >= 0;
  const label = `${runtime.name} ${process.versions[runtime.name]}`;
  return { observed, label, range, verdict: isSupported ? "supported" : "unsupported" };
}

// The config home, and all that shapes what a session may do.
import { chmodSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Posture } from "../../../permissions/modes.ts";
import { parseRule } from "../../../permissions/rules/syntax.ts";
import { HOSTED_VARIABLE } from "../../../protocol/daemon.ts";
import { attempt, messageOf } from "../../../protocol/errors.ts";
import { EFFORTS } from "../../../protocol/modes.ts";
import { overriddenAddress } from "../../../providers/accounts/address.ts";
import { FAMILIES, isKeyVariable } from "../../../providers/families.ts";
import { credentialsPath } from "../../../settings/credentials.ts";
import { coveringGrant } from "../../../settings/trust.ts";
import { placeOf } from "../../../workspace/place.ts";
import { type Check, fail, type Finding, info, named, off, ok, type Readiness, warn } from "../check.ts";
import { Blocked, type HealthContext } from "../context.ts";
import { whyUnwritable } from "../writable.ts";

const NETWORK_VARIABLE = /^((HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE)$/i;

function checkConfigHome({ place }: HealthContext): Finding {
  const { cwd, env, platform, configHome } = place;
  try {
    placeOf(cwd, env, platform);
  } catch (error) {
    return fail(messageOf(error), "Set that variable to your home folder");
  }
  const obstacle = whyUnwritable(configHome);
  if (obstacle) return fail(obstacle, "Make it a folder of your own, or set MERCURY_CONFIG_DIR to another");

  const modeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.mode ?? 0;
  const open = platform === "win32" ? [] : [configHome, credentialsPath(place)].filter((path) => modeOf(path) & 0o077);
  if (open.length === 0) return ok(configHome);
  const paths = open.map((path) => `"${path}"`).join(" and ");
  return warn(`other users have access to ${paths}`, "Take it from them with chmod go=", {
    plan: `Close ${paths} to other users`,
    class: "safe",
    apply: () => open.forEach((path) => chmodSync(path, modeOf(path) & 0o700)),
  });
}

/** There is no fix: to set a broken file aside would drop its deny rules. */
function checkSettings(context: HealthContext): Finding {
  try {
    context.openGuard();
  } catch (error) {
    if (error instanceof Blocked) throw error;
    return fail(messageOf(error), "Correct the file; no session starts until then");
  }
  const faults = context.warningsOf("settings: ");
  if (faults.length > 0) return warn(named(faults, "\n"), "Correct or remove each; it has no effect as it is");
  return ok(named(context.settings.layers.map(({ source, file }) => `${source}: ${file}`)) || "all defaults");
}

function checkTrust(context: HealthContext): Finding {
  const place = context.housed;
  const faults: string[] = [];
  const grant = coveringGrant(place, place.cwd, (text) => faults.push(text.replace(/^trust: /, "")));
  if (faults[0]) {
    const record = join(place.configHome, ".mercury.json");
    const aside = `${record}.damaged-${Date.now()}`;
    return warn(faults[0], "Repair the file, or move it away and run mercury trust", {
      plan: `Move "${record}" to "${aside}"; each folder will ask for trust again`,
      class: "destructive",
      apply: () => renameSync(record, aside),
    });
  }
  const { trusted, leftOut } = context.settings;
  if (trusted) return ok(grant ? `"${grant}" is trusted` : "trusted for this session alone");
  if (leftOut) return warn(leftOut.notice, "Read what was left out, then run mercury trust");
  return info("not trusted, and it has no configuration to leave out");
}

const SOVEREIGN_SOURCES: Record<Exclude<Posture["source"], "default">, string> = {
  flag: "the command line's flag",
  session: "the session's own choice",
  settings: "standing consent (the Boot Menu's row, saved as guardrails.mode)",
};

function checkSovereign({ guard: { mode, posture }, session }: HealthContext): Finding {
  if (mode !== "sovereign") return off(`${session ? "this session is" : "new sessions start"} in ${mode} mode`);
  const source = posture.mode === mode && posture.source !== "default" ? posture.source : "session";
  const remedy = source === "settings" ? "Turn it off in the Boot Menu" : "Choose another mode with Shift+Tab";
  return warn(`on, by ${SOVEREIGN_SOURCES[source]}: every action runs as you, without asking`, `${remedy}, if unmeant`);
}

/** Only names are shown, since any value may hold a secret. */
function checkEnvironment(context: HealthContext): Finding {
  const { env } = attempt(() => context.providers.place) ?? context.place;
  const effort = env.MERCURY_EFFORT_LEVEL;
  if (effort && !EFFORTS.some((level) => level === effort)) {
    return fail("MERCURY_EFFORT_LEVEL names no effort level", `Unset it, or give one of ${EFFORTS.join(", ")}`);
  }
  const redirected = FAMILIES.filter(({ baseVariable }) => baseVariable && env[baseVariable]);
  const wrong = redirected.find((family) => !attempt(() => overriddenAddress(family, env)));
  if (wrong) return warn(`${wrong.baseVariable} is no address`, "Unset it, or begin it with http:// or https://");

  const isOverride = (name: string) =>
    (name.startsWith("MERCURY_") && name !== HOSTED_VARIABLE && !isKeyVariable(name))
    || NETWORK_VARIABLE.test(name)
    || redirected.some(({ baseVariable }) => baseVariable === name);
  const names = Object.keys(env).filter((name) => env[name] && isOverride(name)).sort();
  return names.length > 0 ? info(names.join(", ")) : ok("none");
}

function checkWithheld({ guard }: HealthContext): Finding {
  const tools = guard.rules.filter(({ behavior }) => behavior === "deny").map(({ text }) => parseRule(text).toolName);
  const readiness = [...new Set(tools)].flatMap((label): Readiness[] => {
    const denial = guard.withholds(label);
    return denial ? [{ kind: "tool", label, state: "disabled", detail: `denied in ${denial.source}` }] : [];
  });
  if (readiness.length === 0) return ok("no deny rule takes a tool away");
  return { ...info(named(readiness.map(({ label, detail }) => `${label} (${detail})`))), readiness };
}

function checkSessionKind({ place, session }: HealthContext): Finding {
  const isHosted = Boolean(place.env[HOSTED_VARIABLE]);
  if (!session) return info(isHosted ? "a command inside a hosted session" : "a command, outside any hosted session");
  if (isHosted) return info("a chat that the daemon hosts");
  return info(session.agent.attended ? "a chat" : "a session without a screen");
}

export const SETTINGS: Check[] = [
  { id: "config-home", label: "Config home", probe: "configuration", run: checkConfigHome },
  { id: "settings", label: "Settings", probe: "configuration", run: checkSettings },
  { id: "trust", label: "Trust", probe: "configuration", run: checkTrust },
  { id: "env-overrides", label: "Env overrides", probe: "configuration", run: checkEnvironment },
];

export const INTERFACE: Check[] = [
  { id: "session-kind", label: "Session kind", probe: "configuration", run: checkSessionKind },
  { id: "sovereign-mode", label: "Sovereign mode", probe: "configuration", run: checkSovereign },
  { id: "tools-withheld", label: "Tools withheld", probe: "configuration", run: checkWithheld },
];

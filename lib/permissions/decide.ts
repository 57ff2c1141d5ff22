// The permission decision: a pure function of what a call would do and of the policy.
import type { Mode } from "../protocol/modes.ts";
import { hostOf } from "./addresses.ts";
import { type CommandEffect, type Effect, isReadOnly } from "./effects.ts";
import { type Act, actOf, type Need, needOf, unfiltered } from "./needs.ts";
import { type PathPattern, touches, touchesAny } from "./paths/pattern.ts";
import type { Policy } from "./policy.ts";
import { endOfChain, spellsCommand } from "./rules/command-match.ts";
import { namesAction } from "./rules/fixed-words.ts";
import { type Behavior, matchesText, namesTool, type Rule } from "./rules/rule.ts";
import type { Verdict } from "./verdict.ts";

/** Which ask a call shows when it has several causes. */
const ASK_ORDER: Verdict["ask"][] = [undefined, "rule", "outside", "publish", "git", "privilege"];

const FREE_REASONS: Partial<Record<Mode, string>> = {
  implement: "Implement mode allows reads and ordinary edits inside the starting folder.",
  flow: "This is none of the five things that Flow asks about.",
  sovereign: "Sovereign mode runs this without asking.",
};

const READ_ONLY: Verdict = {
  decision: "deny",
  by: "mode",
  reason: "This agent is read-only, and the call could change something.",
};

/** Whether a call's paths come from a shell line, where wildcards expand. */
export const isFromShell = (effects: readonly Effect[]): boolean => effects.some(({ part }) => part !== undefined);

/** Judges each effect apart, and the strictest verdict stands. Deny beats ask beats allow, and no mode lifts a deny. */
export function decide(tool: string, effects: readonly Effect[], policy: Policy): Verdict {
  const verdict = byModeAndRules(tool, effects, policy);
  return policy.readOnly && verdict.decision !== "deny" && !effects.every(changesNothing) ? READ_ONLY : verdict;
}

export const changesNothing = (effect: Effect) =>
  isReadOnly([effect]) || effect.kind === "use" || (effect.kind === "write" && effect.path === "/dev/null");

function byModeAndRules(tool: string, effects: readonly Effect[], policy: Policy): Verdict {
  const verdicts = decideEach(tool, effects, policy);
  const strictest = verdicts.reduce((one, other) => (severity(other) > severity(one) ? other : one));
  if (strictest.decision !== "ask") return strictest;
  if (policy.mode === "dontAsk") {
    return { ...strictest, decision: "deny", reason: `${strictest.reason} The dontAsk mode refuses what would ask.` };
  }
  if (policy.mode !== "sovereign") return strictest;
  const question = effects.findIndex(({ kind }) => kind === "question");
  return verdicts[question] ?? free(policy.mode);
}

/** A verdict for each effect, before dontAsk or Sovereign has had its say. */
export function decideEach(tool: string, effects: readonly Effect[], policy: Policy): Verdict[] {
  const wild = isFromShell(effects);
  const declared: readonly Effect[] = effects.length > 0 ? effects : [{ kind: "use", harmless: true }];
  const call = new Call(tool, declared, policy);
  return declared.map((effect) => call.judge(actOf(effect, wild, policy.territory)));
}

function severity({ decision, ask, by }: Verdict): number {
  if (decision === "allow") return by === "rule" ? 1 : 0;
  if (decision === "ask") return 2 + ASK_ORDER.indexOf(ask);
  return by === "mode" ? 10 : 11;
}

function free(mode: Mode): Verdict {
  return { decision: "allow", by: "mode", reason: FREE_REASONS[mode] ?? "Nothing in this call needs approval." };
}

function ruled(rule: Rule, effect: Effect): Verdict {
  const verb = { allow: "allows", ask: "asks before", deny: "refuses" }[rule.behavior];
  const cause = causeOf(effect);
  const target = cause.path === undefined ? "this" : `this use of ${cause.path}`;
  return {
    decision: rule.behavior,
    ...(rule.behavior === "ask" && { ask: "rule" }),
    reason: `Your ${rule.behavior} rule ${rule.text} ${verb} ${target}${rule.reason ? `: ${rule.reason}` : "."}`,
    by: "rule",
    rule: rule.text,
    source: rule.source,
    ...cause,
  };
}

function needed({ decision, ask, unknown, reason, by }: Need, effect: Effect): Verdict {
  return {
    decision,
    ...(ask && decision === "ask" && { ask }),
    ...unknown && { unknown },
    reason,
    by,
    ...causeOf(effect),
  };
}

function causeOf(effect: Effect): Pick<Verdict, "part" | "path"> {
  return { ...(effect.part !== undefined && { part: effect.part }), ...("path" in effect && { path: effect.path }) };
}

/** One call against one policy. */
class Call {
  /** The commands of a shell line by the piece that they are written in. */
  readonly #commands = new Map<string | undefined, CommandEffect[]>();
  /** For a rule that spans several commands, the one that completes it. */
  readonly #chainEnds = new Map<Rule, CommandEffect | undefined>();
  readonly #rules: Record<Behavior, Rule[]> = { allow: [], ask: [], deny: [] };

  constructor(private readonly tool: string, effects: readonly Effect[], private readonly policy: Policy) {
    for (const rule of policy.rules) {
      const isSetAside = policy.mode === "flow" && rule.behavior === "allow" && rule.broad;
      if (!isSetAside) this.#rules[rule.behavior].push(rule);
      if (rule.chain) this.#chainEnds.set(rule, endOfChain(rule.chain, effects));
    }
    for (const effect of effects) {
      if (effect.kind !== "command" || effect.part === undefined) continue;
      if (!this.#commands.get(effect.part)?.push(effect)) this.#commands.set(effect.part, [effect]);
    }
  }

  judge(act: Act): Verdict {
    const { effect } = act;
    const need = needOf(this.tool, act, this.policy);
    const denial = this.#restriction("deny", act);
    if (denial) return ruled(denial, effect);
    const grant = need && this.#grant(act, need);
    if (need?.decision === "deny" && !grant) return needed(need, effect);
    const caution = effect.kind !== "question" && this.#restriction("ask", act);
    if (caution) return ruled(caution, effect);
    if (grant) return ruled(grant, effect);
    return need ? needed(need, effect) : free(this.policy.mode);
  }

  /** A deny or ask rule holds for whatever the call could be doing, however it is spelled. */
  #restriction(behavior: Behavior, { effect, reaches }: Act): Rule | undefined {
    return this.#rules[behavior].find((rule) => {
      if (rule.covers === "command" && effect.kind === "command") {
        return spellsCommand(rule, effect) || this.#chainEnds.get(rule) === effect;
      }
      if (rule.covers !== effect.kind) return this.#coversCall(rule, effect);
      return reaches.some((reach) =>
        touchesAny(rule.paths, behavior === "deny" ? unfiltered(this.tool, reach) : reach)
      );
    });
  }

  /** An allow rule holds only for what the call is certain to do. No command's rule lifts a refusal. */
  #grant(act: Act, need: Need): Rule | undefined {
    if (need.answeredBy === "none") return undefined;
    const mustBeExact = need.answeredBy === "exact";
    const direct = this.#directGrant(act, mustBeExact);
    return direct || need.decision === "deny" ? direct : this.#commandGrant(act.effect, need);
  }

  #directGrant({ effect, reaches }: Act, mustBeExact: boolean): Rule | undefined {
    const reach = { location: reaches[0]?.location ?? [] };
    // An exact pattern spells out the file's own name, as `~/.ssh/config` and `.env` do and `~/.ssh/*` does not.
    const covers = (pattern: PathPattern) =>
      touches(pattern, reach) && (!mustBeExact || pattern.at(-1) === reach.location.at(-1));
    return this.#rules.allow.find((rule) => {
      if (rule.covers === effect.kind) return rule.paths.some(covers);
      return this.#coversCall(rule, effect) && (!mustBeExact || rule.exact);
    });
  }

  /** A rule for the command that causes an effect. Where one piece of a line runs several, each must have one. */
  #commandGrant(effect: Effect, need: Need): Rule | undefined {
    const commands = effect.kind === "command" ? [effect] : this.#commands.get(effect.part) ?? [];
    const mayBeRedirection = effect.kind !== "command" && (effect.kind !== "hazard" || effect.hazard === "outside");
    const grants = commands.map((command) => {
      const mustBeWhole = mayBeRedirection && command.redirected;
      const matches = (rule: Rule) => {
        if (rule.exact && this.#allowsCommand(rule, command.part ?? command.text)) return true;
        return !mustBeWhole && (need.answeredBy !== "exact" || rule.exact) && this.#allowsCommand(rule, command.text);
      };
      return this.#rules.allow.find((rule) =>
        matches(rule) && (!need.ask || namesAction(rule, command, effect, this.policy.territory))
      );
    });
    return grants.includes(undefined) ? undefined : grants[0];
  }

  #allowsCommand(rule: Rule, text: string): boolean {
    const isSameShell = (rule.toolName === "PowerShell") === (this.tool === "PowerShell");
    return rule.covers === "command" && isSameShell && matchesText(rule, text);
  }

  #coversCall(rule: Rule, effect: Effect): boolean {
    if (rule.covers === "domain") return effect.kind === "fetch" && matchesText(rule, hostOf(effect.url) ?? "");
    if (rule.covers === "subject") {
      return effect.kind === "use" && namesTool(rule, this.tool) && matchesText(rule, effect.subject ?? "");
    }
    return rule.covers === "call" && namesTool(rule, this.tool);
  }
}

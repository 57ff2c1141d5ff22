// The providers that state a balance or a quota in a documented way, and how to ask each.
import * as v from "valibot";
import type { Account } from "../../providers/accounts/account.ts";
import { askAccount } from "../../providers/accounts/ask-account.ts";
import { askService, lenient, readAs } from "../../providers/ask-service.ts";
import type { Place } from "../../workspace/place.ts";

export interface Money {
  amount: number;
  currency: string;
}

interface QuotaWindow {
  key: string;
  label: string;
  usedPct: number;
  /** In ISO 8601. */
  resetsAt: string | null;
}

/** What a provider said of an account. */
export interface Stated {
  tier?: string;
  credits?: Money;
  figures?: (Money & { label: string })[];
  windows?: QuotaWindow[];
}

export interface Reader {
  /** Where to ask, or undefined when this kind of account has nothing to read. */
  address(account: Account, place: Place): string | undefined;
  read(account: Account, url: string, place: Place): Promise<Stated>;
}

const amount = v.pipe(v.union([v.number(), v.string()]), v.transform(Number), v.finite());
const dollars = (amount: number) => ({ amount, currency: "USD" });

const DeepSeekBalance = v.object({ balance_infos: v.array(v.object({ currency: v.string(), total_balance: amount })) });
const MoonshotBalance = v.object({ data: v.object({ available_balance: amount }) });
const OpenRouterKey = v.object({
  data: v.object({ usage: amount, limit: v.nullish(amount), limit_remaining: v.nullish(amount) }),
});
const ZaiLimit = v.object({
  type: v.string(),
  unit: v.number(),
  number: lenient(v.number()),
  percentage: amount,
  nextResetTime: lenient(v.number()),
});
const ZaiQuota = v.object({ data: v.object({ level: lenient(v.string()), limits: v.array(ZaiLimit) }) });

const ZAI_UNITS: Record<number, string> = { 3: "hour", 5: "month", 6: "week" };

function zaiWindow({ type, unit, number, percentage, nextResetTime }: v.InferOutput<typeof ZaiLimit>): QuotaWindow {
  const span = [number, ZAI_UNITS[unit] ?? "period"].filter(Boolean).join("-");
  return {
    key: `${type.toLowerCase()}:${unit}`,
    label: `${span} ${type === "TIME_LIMIT" ? "tool" : "token"} quota`,
    usedPct: percentage,
    resetsAt: nextResetTime ? new Date(nextResetTime).toISOString() : null,
  };
}

/** Whether an account is on Z.AI's Coding Plan, which has a quota in place of a balance. */
export const isCodingPlan = ({ family, baseUrl }: Account, { env }: Place) =>
  family.id === "zai" && (baseUrl.includes("/coding/") || env.ZAI_KEY_PLAN === "coding");

export const READERS: Record<string, Reader> = {
  deepseek: {
    address: ({ baseUrl }) => `${baseUrl}/user/balance`,
    async read(account, url, place) {
      const [credits, ...others] = readAs(DeepSeekBalance, await askAccount(account, url, place)).balance_infos
        .map(({ currency, total_balance }) => ({ amount: total_balance, currency }))
        .sort((a, b) => b.amount - a.amount);
      return { credits, figures: others.map((money) => ({ label: "balance", ...money })) };
    },
  },
  moonshot: {
    address: ({ baseUrl }) => `${baseUrl}/users/me/balance`,
    async read(account, url, place) {
      const { data } = readAs(MoonshotBalance, await askAccount(account, url, place));
      return {
        credits: { amount: data.available_balance, currency: new URL(url).hostname.endsWith(".cn") ? "CNY" : "USD" },
      };
    },
  },
  openrouter: {
    address: ({ baseUrl }) => `${baseUrl}/key`,
    async read(account, url, place) {
      const { usage, limit, limit_remaining: left } = readAs(OpenRouterKey, await askAccount(account, url, place)).data;
      const figures = [{ label: "used", ...dollars(usage) }];
      if (typeof limit === "number") figures.push({ label: "limit", ...dollars(limit) });
      return { credits: typeof left === "number" ? dollars(left) : undefined, figures };
    },
  },
  zai: {
    address: (account, place) =>
      isCodingPlan(account, place) ? new URL("/api/monitor/usage/quota/limit", account.baseUrl).href : undefined,
    async read({ credential }, url, place) {
      // This one address takes the key without "Bearer".
      const headers = { authorization: await credential?.secret(false) ?? "" };
      const { data } = readAs(ZaiQuota, await askService(url, place, { headers }));
      return { tier: data.level, windows: data.limits.map(zaiWindow) };
    },
  },
};

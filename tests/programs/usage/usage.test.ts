import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { describeHistory } from "../../../lib/programs/usage/describe-history.ts";
import { usageHistory } from "../../../lib/programs/usage/history.ts";
import { readUsage } from "../../../lib/programs/usage/read-usage.ts";
import { calls, says, scriptedModel } from "../../../lib/testing/scripted-model.ts";
import { projectStore } from "../../../lib/workspace/project.ts";
import { contextOf, jsonService, listOf, refusing } from "../../providers/services.ts";
import { tempWorld } from "../../support/world.ts";

const KEY = "made-up-key-0001";
const usageOf = async (world, words, env) =>
  JSON.parse((await world.mercury(["usage", "--json", ...words], { env })).stdout);

test("each reader is asked once, and a provider without one says so", async () => {
  await using world = tempWorld();
  const limits = [{ type: "TOKENS_LIMIT", unit: 3, number: 5, percentage: 42, nextResetTime: 1_900_000_000_000 }];
  await using service = jsonService({
    "/anthropic/v1/models": { data: [{ id: "claude-opus-5-5" }] },
    "/deepseek/user/balance": { balance_infos: [{ currency: "CNY", total_balance: "110.50" }] },
    "/moonshot/users/me/balance": refusing("down", 500),
    "/openrouter/key": { data: { usage: 2.5, limit: 10, limit_remaining: 7.5 } },
    "/api/monitor/usage/quota/limit": { data: { level: "pro", limits } },
  });
  const keys = ["ANTHROPIC", "DEEPSEEK", "MOONSHOT", "OPENROUTER", "ZAI"].map((name) => [`${name}_API_KEY`, KEY]);
  const env = { ...service.env, ...Object.fromEntries(keys), ZAI_KEY_PLAN: "coding" };

  const { line, active, providers } = await usageOf(world, [], env);
  assert.deepEqual(service.paths().sort(), Object.keys(service.routes).sort());
  assert.equal(service.requests.find(({ path }) => path.includes("quota")).headers.authorization, KEY);
  assert.equal(
    line,
    "claude-opus-5-5 on Anthropic · credits: not reported by the provider · Z.AI 5-hour token quota 42% used"
      + " · DeepSeek credits: 110.50 CNY · OpenRouter credits: $7.50, used: $2.50, limit: $10.00 · 1 subscription signed in",
  );
  const [, zai, moonshot] = providers;
  assert.deepEqual(
    [active.provider, zai.tier, zai.windows[0].resetsAt],
    ["anthropic", "pro", "2030-03-17T17:46:40.000Z"],
  );
  assert.equal(moonshot.absence, "usage could not be read: HTTP 500: down");
  assert.equal((await world.mercury(["usage"], { env })).stdout, `${line}\n`);
});

test("with only a local model, usage names it and its server", async () => {
  await using world = tempWorld();
  await using server = await scriptedModel([], { wire: "ollama" });
  const { stdout } = await world.mercury(["usage"], { env: { ...server.env, MERCURY_MODEL: "" } });
  assert.equal(stdout, `local/scripted on Ollama at ${server.url} · 0 subscriptions signed in\n`);
});

test("a session's spending is filed under each model's provider", async () => {
  await using world = tempWorld();
  await using service = jsonService({ "*": listOf() });
  const used = { input_tokens: 10, output_tokens: 2 };
  const models = { "claude-a": { ...used, cost_usd: 0.5 }, "groq/b": used };
  const context = contextOf(world, { ...service.env, ANTHROPIC_API_KEY: KEY, GROQ_API_KEY: KEY });
  const { active, providers } = await readUsage(context, { model: "groq/b", models });
  assert.deepEqual(active.spend.byModel, { "groq/b": { inputTokens: 10, outputTokens: 2, costUSD: null } });
  assert.deepEqual(providers.map(({ spend }) => spend.costUSD), [0.5, 0]);
});

test("the history's flags need --history, and a whole number of days", async () => {
  await using world = tempWorld();
  const lines = [
    ["--days", "3"],
    ["--project"],
    ["--history", "--days", "0"],
    ["--history", "--days", "1.5"],
    ["--history"],
  ];
  const outcomes = await Promise.all(lines.map((words) => world.mercury(["usage", ...words])));
  assert.deepEqual(outcomes.map(({ code }) => code), [2, 2, 2, 2, 0]);
});

test("the history agrees with what real runs reported, and asks no provider", async () => {
  await using world = tempWorld({ "a.txt": "x".repeat(400) });
  const usage = { input_tokens: 1000, cached_input_tokens: 250, output_tokens: 10 };
  const script = [calls("Read", { file_path: "a.txt" }, { usage }), says("One", { usage }), says("Two", { usage })];
  await using model = await scriptedModel(script);
  await world.mercury(["run", "Read\nit"], { env: model.env });
  await world.mercury(["run", "-c", "Again"], { env: model.env });

  const { totals, bySession, byProject, byTool: [tool] } = await usageOf(world, ["--history"]);
  const row = { turns: 2, steps: 3, inputTokens: 3000, outputTokens: 30, cacheReadTokens: 750, cacheHitRate: 0.25 };
  assert.deepEqual(totals, { key: "total", ...row, costUSD: 0.004875, unpricedTurns: 0 });
  assert.deepEqual([bySession[0].title, byProject[0].key], ["Read it", world.project]);
  assert.deepEqual([tool.key, tool.calls, tool.inputTokens], ["Read", 1, 2 * tool.resultTokens]);
});

function writeJournal(world, store, project, replies) {
  const usage = { input_tokens: 100, cached_input_tokens: 0, cache_write_input_tokens: 0, output_tokens: 1 };
  const lines = replies.map((reply, turn) => {
    if (typeof reply === "string") return reply;
    const { daysAgo = 0, model = "m", ...rest } = reply;
    const at = new Date(Date.now() - daysAgo * 86_400_000).toISOString();
    return JSON.stringify({
      type: "reply",
      at,
      turn,
      usage,
      message: { role: "assistant", model, content: [] },
      ...rest,
    });
  });
  const header = JSON.stringify({ type: "journal", format: 1, at: "2020-01-01T00:00:00Z", project });
  world.write(join(store, `${crypto.randomUUID()}.jsonl`), [header, ...lines].join("\n"));
}

test("the history is cut by day and project, and counts what it could not price or read", async () => {
  await using world = tempWorld();
  writeJournal(world, projectStore(world.place()), "/here", [
    { daysAgo: 9, costUsd: 1 },
    { model: "free" },
    { usage: {} },
    "{\"type\":\"rep",
  ]);
  writeJournal(world, join(world.configHome, "projects", "other"), "/there", [{ costUsd: 4 }]);
  const summary = async (...words) => {
    const { byModel, byDay, skippedRecords } = await usageOf(world, ["--history", ...words]);
    return [
      byModel.map(({ key, costUSD, unpricedTurns }) => [key, costUSD, unpricedTurns]),
      byDay.length,
      skippedRecords,
    ];
  };
  assert.deepEqual(await summary(), [[["m", 5, 0], ["free", 0, 1]], 2, 2]);
  assert.deepEqual((await summary("--days", "2")).slice(0, 2), [[["m", 4, 0], ["free", 0, 1]], 1]);
  assert.deepEqual(await summary("--project"), [[["m", 1, 0], ["free", 0, 1]], 2, 2]);
  assert.match((await world.mercury(["usage", "--history"])).stdout, /\n +1 +100 +1 +0% unpriced +1 {2}free\n/);
});

test("bars are drawn to scale", async () => {
  await using world = tempWorld();
  writeJournal(world, projectStore(world.place()), "/here", [
    { model: "dear", costUsd: 4 },
    { model: "cheap", costUsd: 1.125 },
  ]);
  assert.match(describeHistory(usageHistory(world.place(), {}), { bars: true }), / █{16} dear\n.* ████▌ +cheap\n/);
});

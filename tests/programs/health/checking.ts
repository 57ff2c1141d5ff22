// Health checks, run by the real program.
import assert from "node:assert/strict";

export const KEY = "made-up-key-0123456789-wxyz";

/** A sign-in whose address nothing listens at. */
export const SIGNED_IN = { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: "http://127.0.0.1:1" };

export const rowsIn = (certificate) => certificate.sections.flatMap(({ checks }) => checks);

/** Runs `mercury health --json`, and gives its answer with the exit `code`. */
export async function health(world, words = [], options = {}) {
  const { code, stdout, stderr } = await world.mercury(["health", ...words, "--json"], options);
  assert.equal(stderr, "");
  return { ...JSON.parse(stdout), code };
}

/** One check's row. Any that needs attention must name its remedy. */
export async function rowOf(world, id, env = {}) {
  const [row, ...others] = rowsIn(await health(world, ["--only", id], { env }));
  assert.deepEqual([row.id, others], [id, []]);
  assert.equal(Boolean(row.remedy), !["ok", "info", "off"].includes(row.status), row.evidence);
  return row;
}

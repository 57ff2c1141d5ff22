// The GitHub Action. The runner's Node 24 runs this source as it is.
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { commentOf, post } from "./comment.ts";
import { install } from "./install.ts";
import { input, log, pullRequest, variables } from "./job.ts";
import { layOut } from "./lay-out.ts";
import { review } from "./review.ts";

const folder = mkdtempSync(join(process.env.RUNNER_TEMP!, "mercury-"));
try {
  const [pull, env] = [pullRequest(), { ...variables(), HOME: folder }];
  const { answer, steps, cost_usd } = await review(await install(folder), pull, await layOut(pull, folder), env);
  const comment = commentOf(answer!, pull);
  appendFileSync(process.env.GITHUB_STEP_SUMMARY!, comment);
  if (input("comment").toLowerCase() !== "false") await post(comment, pull);
  log("notice", `Reviewed in ${steps} model calls${cost_usd === undefined ? "" : `, for $${cost_usd.toFixed(2)}`}`);
} catch (error) {
  log("error", (error as Error).message);
  process.exitCode = 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}

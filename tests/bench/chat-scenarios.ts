// What the chat draws and searches.
import { editorHistoryIn } from "../../lib/features/sessions/editor-history.ts";
import { projectStore } from "../../lib/workspace/project.ts";
import { mercury } from "./contenders.ts";
import * as inputs from "./inputs.ts";
import { PROMPT, type Stroke } from "./job.ts";
import type { World } from "./run-isolated.ts";
import { type Deed, group, type Scenario, screen } from "./scenario.ts";
import { numbered, turnOf } from "./workloads.ts";

const prose = (n: number) => `## Part ${n}

Some **bold** words, a [link](https://a.test/${n}) and \`code\`, in a line that is long enough to be wrapped by the chat.

- One item
- Another, with _stress_

| Name | Size |
| --- | --- |
| part | ${n} |

`;

const codeLine = (n: number) => `export const size${n} = await measure("part ${n}", { depth: ${n} }); // In bytes.\n`;
const code = () => `\`\`\`ts\n${numbered(20, codeLine).join("")}\`\`\`\n\n`;

/** A reply of these parts, streamed a line at a time. */
const reply = (parts: string[]): Deed => ({
  action() {
    const { turn } = turnOf(mercury, [], [...parts.join("").split(/(?<=\n)/), "Over"]);
    const key = { keys: ["-l", "α"], draws: "α", isTimed: true };
    return { ...screen([PROMPT], [key], "Over").action(), turn };
  },
});

const search = (opening: Stroke, typed: string, draws: string) =>
  screen([], [opening, { keys: ["-l", typed], draws, isTimed: true }], "% context");

/** `size` parts in a reply, ten times as many earlier prompts, and a hundred times as many files. */
export function inChat(size: number): Scenario[] {
  function setUp(world: World): void {
    inputs.repository(size * 100)(world);
    const prompts = numbered(size * 10, (n) => `"${n === 1 ? "zebra quagga" : "Mend the test ".repeat(20)} ${n}"\n`);
    world.write(editorHistoryIn(projectStore(world.place())), prompts.join(""));
  }
  return group(
    `drawn-${size}`,
    { setUp },
    {
      markdown: reply(numbered(size, prose)),
      code: reply(numbered(size, code)),
      files: search({ keys: ["C-u", "@"], draws: "part1/" }, "snedl", "needle.md"),
      history: search({ keys: ["C-u", "C-r"], draws: "Earlier prompts" }, "zebra", "quagga"),
    },
  );
}

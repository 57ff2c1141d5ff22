// A model that does a little of everything, and answers by the request alone, so that it can be cut off anywhere.
import { calls, replies, says, thinks } from "../../../lib/testing/scripted-model.ts";

export const WORK = "Do the work";

/** Long enough that writing it takes a while. */
const BODY = `${"0123456789".repeat(7)}\n`.repeat(300);

/** Every version of a file that the job writes is its stamp, the body, and the stamp again. */
const fileText = (stamp) => `first ${stamp}\n${BODY}last ${stamp}\n`;

export const isWhole = (text) => text === fileText(/^first (\S+)/.exec(text)?.[1]);

export const PROJECT = { "edited.txt": fileText("A"), "src/written.txt": fileText("A") };

/** Leaves one process in its own group, and one that has moved to another. */
const LINGERING = "sleep 600 & set -m; sleep 600 & echo started";

function stepsOf(stamp, stampRead) {
  const edit = { file_path: "edited.txt", old_string: ` ${stampRead}\n`, new_string: ` ${stamp}\n`, replace_all: true };
  return [
    replies(
      thinks("First, a look"),
      calls("Read", { file_path: "src/written.txt" }),
      calls("Read", { file_path: "edited.txt" }),
    ),
    calls("Edit", edit),
    calls("Bash", { command: LINGERING }),
    calls("Write", { file_path: "src/written.txt", content: fileText(stamp) }),
    calls("Retain", { items: [{ content: `The work has reached ${stamp}`, topic: "work" }] }),
    calls("Bash", { command: "sleep 600 & echo again" }),
    says("Worked."),
  ];
}

export const STEP_COUNT = stepsOf().length;

/** The script: `WORK` and a stamp start the job, and any other prompt gets a plain answer. */
export function job({ messages }) {
  const start = messages.findLastIndex(({ role, text }) => role === "user" && /Do the work|Carry on/.test(text));
  const stamp = /Do the work (\w+)(?![^]*(?:Do the work|Carry on))/.exec(messages[start]?.text)?.[1];
  if (!stamp) return says("Carried on.");
  const since = messages.slice(start);
  const stampRead = /first (\w+)/.exec(since.at(-1).text)?.[1] ?? "A";
  const steps = stepsOf(stamp, stampRead);
  // The answer is asked for again when an edit has failed.
  return steps[since.filter(({ role }) => role === "assistant").length] ?? steps.at(-1);
}

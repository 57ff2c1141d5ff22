import * as v from "valibot";
import { defineTool, fail, ok } from "./tool.ts";
import { TRAITS } from "./traits.ts";

const option = v.object({ label: v.string(), description: v.optional(v.string()), preview: v.optional(v.string()) });

const question = v.object({
  question: v.string(),
  header: v.optional(v.string()),
  options: v.pipe(v.array(option), v.minLength(2), v.maxLength(4)),
  multiSelect: v.optional(v.boolean()),
  id: v.optional(v.string()),
});

const input = v.object({ questions: v.pipe(v.array(question), v.minLength(1), v.maxLength(4)) });
const answered = v.object({ answers: v.record(v.string(), v.string()) });

export type Question = v.InferOutput<typeof question>;

/** A question is an ask, and the user's yes carries the answers. The model's own input never can. */
export const askUser = defineTool({
  ...TRAITS.AskUserQuestion,
  description: "Ask the user to choose, when only they can decide. They can always answer in their own words.",
  input,
  effects: ({ questions }) => questions.map(({ question }) => ({ kind: "question", text: question })),
  run({ questions }, { approved }) {
    const parsed = v.safeParse(answered, approved);
    if (!parsed.success) {
      return fail("The user gave no answer. Go on with your best judgement, and say what you assumed.");
    }
    const { answers } = parsed.output;
    const answerTo = ({ id, question }: Question) => answers[id ?? question] ?? answers[question] ?? "(no answer)";
    return ok(questions.map((each) => `Q: ${each.question}\nA: ${answerTo(each)}`).join("\n\n"));
  },
});

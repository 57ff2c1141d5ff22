import * as v from "valibot";
import type { Guard } from "../../permissions/guard.ts";
import { MercuryError } from "../../protocol/errors.ts";
import type { Mode } from "../../protocol/modes.ts";
import { defineTool, fail, ok, type Tool, type ToolResult } from "../../tools/tool.ts";
import { TRAITS } from "./traits.ts";

const described = <Schema extends v.GenericSchema>(schema: Schema, text: string) => v.pipe(schema, v.description(text));

const input = v.object({
  summary: described(v.string(), "What will be built, for the user to approve"),
  blockers: v.optional(described(v.array(v.string()), "What only the user can settle; empty when ready to build"), []),
  specFiles: v.optional(described(v.array(v.string()), "The files in .mercury/apollo/"), []),
  runNote: v.optional(described(v.string(), "How the prototype will be run")),
});

const answered = v.object({
  decision: v.picklist(["build", "build-ask-first", "more-questions"]),
  refineNote: v.optional(v.string()),
});

function postureFor(decision: "build" | "build-ask-first", available: Mode[]): Mode {
  if (decision === "build-ask-first") return "default";
  return available.includes("flow") ? "flow" : "implement";
}

function carryOut({ decision, refineNote }: v.InferOutput<typeof answered>, guard: Guard): ToolResult {
  const note = refineNote?.trim() ? `\nThe user adds: ${refineNote}` : "";
  if (decision === "more-questions") {
    return ok(`The user wants more questions. Keep the drafts, resume the interview, and review again.${note}`);
  }
  const mode = postureFor(decision, guard.availableModes);
  guard.setMode(mode);
  return ok(`Approved. Apollo Mode has ended and the mode is ${mode}. Build the prototype now, to the end.${note}`);
}

/** The review is a question, and the user's yes carries the decision. The model's own input never can. */
export function reviewTool(guard: Guard, awaitsWord: () => boolean): Tool {
  return defineTool({
    ...TRAITS.ApolloReview,
    description: "Present the specification for the user's review. With no blockers, they choose whether to build it.",
    input,
    essential: true,
    effects({ blockers }) {
      if (awaitsWord()) throw new MercuryError("The user declined the review. End your turn, and wait for their word.");
      return blockers.length > 0 ? [] : [{ kind: "question", text: "Build the prototype from this specification?" }];
    },
    run({ blockers }, { approved }) {
      if (guard.mode !== "apollo") return fail("The user has left Apollo Mode, so this review decides nothing.");
      if (blockers.length > 0) {
        const list = blockers.map((blocker) => `- ${blocker}`).join("\n");
        return ok(`Not ready to build. Settle these with the user, then review again:\n${list}`);
      }
      const answer = v.safeParse(answered, approved);
      return answer.success
        ? carryOut(answer.output, guard)
        : fail("The user chose none of the answers, so nothing is approved. Ask them how to go on.");
    },
  });
}

import { carryOver, copyFinder } from "../../../lib/features/import/conversations/carry-over.ts";
import { listOtherSessions, type OtherSession } from "../../../lib/features/import/conversations/find-conversations.ts";
import { previewOf } from "../../../lib/features/import/conversations/preview.ts";
import { type ListedSession, listSessions } from "../../../lib/features/sessions/list-sessions.ts";
import type { Label } from "../../../lib/journal/label.ts";
import { OTHER_AGENTS } from "../../../lib/settings/other-agents.ts";
import { ago, shortPath } from "../phrases.ts";
import type { Choice } from "../widgets/choice-list.ts";
import type { DialogContext } from "./dialog-context.ts";

type Listed = ListedSession | (OtherSession & Label);

function choiceOf(saved: Listed, { place, session }: DialogContext, showsFolder: boolean): Choice<Listed> {
  const standing = "agent" in saved
    ? OTHER_AGENTS[saved.agent].label
    : saved.id === session?.sessionId
    ? "this chat"
    : saved.live && "live";
  const facts = [ago(saved.writtenAt), standing, saved.branch, showsFolder && shortPath(saved.cwd ?? "", place)];
  let end: ReturnType<typeof previewOf> | undefined;
  return {
    value: saved,
    label: saved.title || saved.prompt || saved.id,
    detail: facts.filter(Boolean).join(" · "),
    preview() {
      end ??= previewOf(saved);
      return [`You: ${end.prompt ?? "…"}`, `Answer: ${end.answer ?? "none yet"}`];
    },
  };
}

/**
 * Asks for a saved session: of this project, and on request of every project. Other agents' conversations are listed
 * beside the project's, and the one that is chosen becomes a session of ours.
 */
export async function pickSession(
  context: DialogContext,
  all = false,
): Promise<{ id: string; cwd?: string } | undefined> {
  const { place, dialogs } = context;
  const copyOf = copyFinder(place);
  const others = all ? [] : listOtherSessions(place).filter((theirs) => !copyOf(theirs));
  const choices = [...listSessions(place, { all }), ...others].sort((a, b) => b.writtenAt - a.writtenAt)
    .map((saved) => choiceOf(saved, context, all));
  const chosen = await dialogs.choose<Listed | "all">({
    title: all ? "Sessions of every project" : "Sessions",
    text: choices.length === 0 ? "Nothing is saved here yet." : undefined,
    choices: all ? choices : [...choices, { value: "all", label: "Every project…" }],
    filter: true,
  });
  if (chosen === "all") return await pickSession(context, true);
  return chosen && "agent" in chosen ? { ...chosen, id: await carryOver(place, chosen) } : chosen;
}

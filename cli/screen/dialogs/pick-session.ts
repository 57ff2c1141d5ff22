import { type ListedSession, listSessions } from "../../../lib/features/sessions/list-sessions.ts";
import { ago, shortPath } from "../phrases.ts";
import type { Choice } from "../widgets/choice-list.ts";
import type { DialogContext } from "./dialog-context.ts";

/** Asks for a saved session: of this project, and on request of every project. */
export async function pickSession(context: DialogContext, all = false): Promise<ListedSession | undefined> {
  const { place, dialogs, session } = context;
  const choices = listSessions(place, { all }).map((saved): Choice<ListedSession | "all"> => {
    const standing = saved.id === session?.sessionId ? "this chat" : saved.live && "live";
    const facts = [ago(saved.writtenAt), standing, all && shortPath(saved.cwd ?? "", place)];
    return { value: saved, label: saved.title || saved.prompt || saved.id, detail: facts.filter(Boolean).join(" · ") };
  });
  const chosen = await dialogs.choose({
    title: all ? "Sessions of every project" : "Sessions",
    text: choices.length === 0 ? "Nothing is saved here yet." : undefined,
    choices: all ? choices : [...choices, { value: "all", label: "Every project…" }],
    filter: true,
  });
  return chosen === "all" ? pickSession(context, true) : chosen;
}

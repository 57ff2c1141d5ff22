// /rewind: choose a prompt, see what going back would change, and confirm what Mercury only inferred.
import { MercuryError } from "../../../lib/protocol/errors.ts";
import type { ParamsOf, ResultOf } from "../../../lib/protocol/runner.ts";
import { counted, firstFew } from "../../../lib/protocol/words.ts";
import { shownPath } from "../../../lib/tools/paths.ts";
import { pathsLeft } from "../../paths-left.ts";
import { ago, clock } from "../phrases.ts";
import type { CommandContext } from "./screen-command.ts";

type Prompt = { id: string; text: string; at: number };
type Request = ParamsOf<"session/rewind">;
type Result = ResultOf<"session/rewind">;

const MAX_LISTED = 8;

function listed(paths: readonly string[], { place }: CommandContext): string {
  return firstFew(paths.map((path) => shownPath(path, place)), MAX_LISTED).join("\n");
}

function unlessRefused(result: Result): Result {
  if (result.outcome === "refused") throw new MercuryError(result.detail ?? `Cannot rewind: ${result.refusal}`);
  return result;
}

const filesOf = ({ code }: Result) => counted(code?.files_changed.length ?? 0, "file");

/** What a rewind left as it was, where it put what may be an only copy, and what may change the files again. */
function notesOn(result: Result, { keep_files = [] }: Partial<Request>, context: CommandContext): string[] {
  const { code, stopped = [], still_running = [] } = result;
  const asides = code?.files_set_aside?.map(({ kept_at }) => kept_at) ?? [];
  return [
    ...keep_files.length > 0 ? [`Not restored:\n${listed(keep_files, context)}`] : [],
    ...asides.length > 0 ? [`Set aside, since these may be only copies:\n${listed(asides, context)}`] : [],
    ...pathsLeft(result).map(([title, paths]) => `${title}:\n${listed(paths, context)}`),
    ...stopped.length > 0 ? [`Stopped:\n${stopped.join("\n")}`] : [],
    ...still_running.length > 0 ? [`Still running, and may change files again:\n${still_running.join("\n")}`] : [],
  ];
}

/** Asks whether to go on without the files that cannot go back. */
function agreesToLeave(files: string[], context: CommandContext): Promise<boolean> {
  const title = "These files have changed since, or were not saved";
  const text = listed(files, context);
  return context.dialogs.confirm({ title, text, yes: "Leave them, and rewind the rest", no: "Cancel" });
}

async function undo(context: CommandContext, keep_files: string[] = []): Promise<undefined> {
  const result = await context.session.request("session/file_restore", { action: "undo", keep_files });
  const refused = result.files_refused;
  if (refused) return await agreesToLeave(refused, context) ? undo(context, [...keep_files, ...refused]) : undefined;
  const done = `Undid the last rewind of ${filesOf(unlessRefused(result))}.`;
  context.print([done, ...notesOn(result, { keep_files }, context)].join("\n"));
}

/** Settles the files that need the user's word. Gives nothing when they cancel. */
async function confirmFiles(request: Request, context: CommandContext): Promise<Request | undefined> {
  const { session, dialogs } = context;
  const plan = await session.request("session/rewind", { ...request, dry_run: true });
  if (plan.files_refused) {
    if (!await agreesToLeave(plan.files_refused, context)) return undefined;
    return confirmFiles({ ...request, keep_files: [...request.keep_files ?? [], ...plan.files_refused] }, context);
  }
  const inferred = unlessRefused(plan).code?.files_inferred;
  if (!inferred) return request;
  const skip_inferred = await dialogs.choose({
    title: "These files changed while a command ran",
    text: `${listed(inferred, context)}\n\nMercury cannot tell whether the command changed them, or you did.`,
    choices: [{ value: false, label: "Rewind them too" }, { value: true, label: "Leave them as they are" }],
  });
  return skip_inferred === undefined ? undefined : { ...request, skip_inferred };
}

async function chooseMode({ id, text }: Prompt, { session, dialogs }: CommandContext) {
  const plan = await session.rewind(id, { mode: "code", dryRun: true });
  const { code, files_refused } = plan;
  const detail = code && `${counted(code.files_changed.length, "file")}, +${code.insertions} -${code.deletions}`;
  const choices = [
    { value: "both", label: "Code and conversation", detail },
    { value: "code", label: "Code only", detail },
    { value: "conversation", label: "Conversation only" },
  ] as const;
  const hasCode = files_refused || code?.files_changed.length || plan.stopped || pathsLeft(plan).length;
  return await dialogs.choose<Request["mode"]>({
    title: "Go back to before this prompt",
    text: text.slice(0, 300),
    choices: hasCode ? choices : choices.slice(-1),
  });
}

/** Resolves to the prompt that the conversation went back to, if it did. */
export async function rewind(
  argument: string,
  prompts: Prompt[],
  context: CommandContext,
  replay: () => Promise<void>,
): Promise<Prompt | undefined> {
  const { session, dialogs } = context;
  if (argument === "undo") return undo(context);
  if (argument) throw new MercuryError(`Cannot rewind to "${argument}": use /rewind, or /rewind undo`);
  if ((await session.facts()).turn_id) throw new MercuryError("Cannot rewind during a turn: press Esc first");
  if (prompts.length === 0) throw new MercuryError("Cannot rewind: there is no prompt to go back to");

  const choices = prompts.toReversed().map((value) => ({
    value,
    label: value.text.slice(0, 200),
    detail: `${clock(value.at)} · ${ago(value.at)}`,
  }));
  const prompt = await dialogs.choose({ title: "Rewind to before which prompt?", choices });
  const mode = prompt && await chooseMode(prompt, context);
  const request = mode && await confirmFiles({ user_message_id: prompt.id, mode }, context);
  if (!request) return undefined;

  const result = unlessRefused(await session.request("session/rewind", request));
  if (mode !== "code") await replay();
  const files = result.code?.files_changed.length && `${filesOf(result)} went back; /rewind undo restores the changes.`;
  context.print([files ? `Rewound. ${files}` : "Rewound.", ...notesOn(result, request, context)].join("\n"));
  return mode === "code" ? undefined : prompt;
}

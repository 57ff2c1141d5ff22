import type { Agent, Ending } from "../../agent/agent.ts";
import { structuredAnswer } from "../../agent/answers/answer-format.ts";
import { driveTurn, type Outcome } from "../../agent/drive-turn.ts";
import { ending } from "../../agent/endings.ts";
import { recordInput } from "../../agent/inputs/inputs.ts";
import { messageOf } from "../../protocol/errors.ts";
import { textPart } from "../../protocol/messages.ts";
import type { Task } from "../../tools/task.ts";
import type { CrewmateRecord } from "./records.ts";
import type { Relay } from "./relay.ts";
import { type Report, reportText } from "./report.ts";
import type { Workplace } from "./workplace.ts";

const SUMMARY_LENGTH = 200;

/** One stretch of a crewmate's work: from a launch or a resume to its report. */
interface CrewmateRun {
  lead: Agent;
  agent: Agent;
  record: CrewmateRecord;
  relay: Relay;
  workplace: Workplace;
  prompt: string;
  /** Whether its report goes to the lead's queue, because no call waits for it. */
  isBackground: boolean;
}

/** A crewmate from a launch or a resume to its report. */
export class Crewmate implements Task {
  readonly kind = "agent";
  readonly id: string;
  readonly name: string;
  readonly startedAt = Date.now();
  /** Its journal. */
  readonly file: string | undefined;
  status: Task["status"] = "running";
  /** Never rejects. */
  readonly ended: Promise<Report>;
  readonly #stopping = new AbortController();
  /** Absent once it reads no more messages. Tasks outlive their work, and must not hold on to its conversation. */
  #run: CrewmateRun | undefined;
  readonly #recent: string[];
  #isBackground: boolean;

  constructor(run: CrewmateRun) {
    this.#recent = run.relay.recent;
    this.#isBackground = run.isBackground;
    this.id = run.record.id;
    this.name = run.record.name;
    this.file = run.agent.transcript.journal.file;
    this.#run = run;
    this.ended = this.#live(run);
  }

  /** Has it read a message at its next tool boundary, and says whether it still can. A sender is a fellow crewmate. */
  send(text: string, sender?: string): boolean {
    const queue = this.#run?.agent.queue;
    if (sender) queue?.report(sender, text);
    else queue?.add({ id: crypto.randomUUID(), kind: "prompt", priority: "now", content: [textPart(text)] });
    return queue !== undefined;
  }

  recent(): string {
    return this.#recent.join("\n");
  }

  /** Sends its report to the lead's queue, since its call has stopped waiting. */
  moveToBackground(): void {
    this.#isBackground = true;
  }

  async stop(reason = "It was told to stop"): Promise<void> {
    this.#stopping.abort(ending("interrupted", "interrupt", reason));
    await this.ended;
  }

  /** Stops it without a report, for a resume that takes its place. */
  supersede(): Promise<void> {
    if (this.#run) this.#isBackground = false;
    return this.stop("It was interrupted with a new message");
  }

  async #live(run: CrewmateRun): Promise<Report> {
    const { lead, agent, record, relay, workplace } = run;
    const report = await this.#work(run).catch((error): Report => (
      { status: "failed", answer: relay.lastWords, reason: messageOf(error) }
    ));
    this.#run = undefined;
    await agent.close();
    agent.transcript.close();
    report.worktree = await workplace.leave();
    await tellEnded(run, report);

    this.status = report.status;
    const summary = (report.reason ?? report.answer).slice(0, SUMMARY_LENGTH).toWellFormed();
    const row = relay.taskRow({ state: "ended", status: report.status, summary, output_file: this.file });
    try {
      lead.transcript.showUser(row);
    } catch {
      // The lead's next turn says that its journal cannot be written.
      lead.transcript.showUnsaved(row);
    }
    if (this.#isBackground) lead.queue.report(record.name, reportText(record, report));
    return report;
  }

  async #work(run: CrewmateRun): Promise<Report> {
    const { lead, agent, relay, prompt } = run;
    this.send(prompt);
    lead.transcript.showUser(relay.taskRow({ state: "started", prompt, output_file: this.file }));
    const context = await startingContext(run, this.#stopping.signal);
    if (context) agent.transcript.tellModel(context);

    let outcome: Outcome;
    // A message may arrive just as a turn ends.
    do outcome = await this.#takeTurn(run); while (
      outcome.status === "completed" && agent.queue.waiting.length > 0
    );
    this.#run = undefined;
    takeMessages(agent);
    // The lead is blocked on the same asks, until a later call of its own succeeds.
    if (outcome.status === "blocked") lead.denials.blocking.push(...outcome.error?.detail ?? []);
    return reportOf(outcome, run);
  }

  async #takeTurn({ lead, agent, record }: CrewmateRun): Promise<Outcome> {
    const { signal } = this.#stopping;
    const structured = record.answer && await structuredAnswer(record.answer.schema);
    return await driveTurn(agent, {
      signal,
      structured,
      steer: () => Promise.resolve(takeMessages(agent)),
      onDenial: (denial) => lead.denials.list.push(denial),
      async work(turn) {
        await agent.tellNews();
        takeMessages(agent);
        return await turn.run();
      },
    });
  }
}

/** Records the waiting messages, and says whether there were any. */
function takeMessages({ queue, transcript }: Agent): boolean {
  const messages = queue.take(() => true);
  for (const message of messages) recordInput(transcript, message);
  return messages.length > 0;
}

function reportOf({ status, answer, error }: Ending, { record, relay }: CrewmateRun): Report {
  const said = { answer: answer ?? relay.lastWords, reason: error?.message };
  if (status === "interrupted") return { ...said, status: "stopped" };
  const isExcused = status === "schema_unmet" && !record.answer?.isStrict;
  return { ...said, status: status === "completed" || isExcused ? "completed" : "failed" };
}

const identityOf = ({ id, type, name }: CrewmateRecord) => ({ crewmate_id: id, crewmate_type: type, name });

async function startingContext({ lead, agent, record, prompt }: CrewmateRun, signal: AbortSignal): Promise<string> {
  const start = { ...identityOf(record), prompt, model: agent.model.id, directory: agent.place.cwd };
  return await lead.hooks?.crewmateStarting(start, signal) ?? "";
}

async function tellEnded(
  { lead, agent, record }: CrewmateRun,
  { status, answer, reason, worktree }: Report,
): Promise<void> {
  const end = {
    ...identityOf(record),
    status: status === "completed" ? "finished" as const : status,
    reason,
    answer,
    worktree_path: worktree?.path,
    crewmate_transcript_path: agent.transcript.journal.file,
    usage: agent.transcript.history.totals.usage,
  };
  await lead.hooks?.crewmateEnded(end);
}

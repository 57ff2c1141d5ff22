import type { Agent } from "../../agent/agent.ts";
import { structuredAnswer } from "../../agent/answers/answer-format.ts";
import { GENERAL } from "../../agent/definition.ts";
import { announce } from "../../agent/drive-turn.ts";
import { MercuryError } from "../../protocol/errors.ts";
import { fail, ok, type ToolResult } from "../../tools/tool.ts";
import { absolutePath } from "../../workspace/absolute-path.ts";
import { Crewmate } from "./crewmate.ts";
import { openCrewAgent } from "./open-crew-agent.ts";
import { type CrewmateRecord, CrewRecords } from "./records.ts";
import { Relay } from "./relay.ts";
import { labelOf, reportText } from "./report.ts";
import { definitionNamed, type Roster } from "./roster.ts";
import { type Assignment, MAIN, type Resumption, useOf } from "./tools.ts";
import { openWorkplace } from "./workplace.ts";

/** Each one holds a conversation in memory and spends on its own, so a runaway lead must meet a limit. */
const MOST_AT_ONCE = 32;

interface Start {
  prompt: string;
  isBackground: boolean;
  signal: AbortSignal;
}

/** A session's crewmates, past and present. */
export class Team {
  readonly #records: CrewRecords;
  /** Those that are being set up, by name. */
  readonly #starting = new Map<string, Promise<unknown>>();
  readonly #closing = new AbortController();

  constructor(private readonly lead: Agent, private readonly roster: Roster) {
    this.#records = new CrewRecords(lead.transcript, lead.settings.warn);
  }

  /** Starts a crewmate, and waits for its report unless it is in the background. */
  async launch(assignment: Assignment, callId: string, signal: AbortSignal): Promise<ToolResult> {
    const record = this.#recordFor(assignment, callId);
    const isBackground = assignment.run_in_background ?? definitionNamed(this.roster, record.type).background ?? false;
    const crewmate = await this.#start(record, { prompt: assignment.prompt, isBackground, signal });
    const working = `Crewmate ${labelOf(record)} is working. Its report will reach you; do not poll.`;
    if (isBackground) return ok(working);

    const stop = () => void crewmate.stop("The lead's turn was interrupted");
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    const report = await this.lead.toolEnv.foreground.hold(crewmate.ended);
    signal.removeEventListener("abort", stop);
    if (report === "moved") {
      crewmate.moveToBackground();
      return ok(`The user stopped waiting for it. ${working}`);
    }
    const text = reportText(record, report);
    if (report.status === "completed") return ok(text);
    return signal.aborted ? { ...fail(text), status: "aborted" } : fail(text);
  }

  /** Says whether a running crewmate of that id or name took the message. */
  #deliver(to: string, text: string, sender?: string): boolean {
    const record = this.#records.find(to);
    return (record && this.#latest(record)?.send(text, sender)) ?? false;
  }

  /** SendMessage, from the lead or from the crewmate with the id `from`. */
  send(to: string, text: string, from?: string): ToolResult {
    const sender = from && this.recordOf(from).name;
    if (to === MAIN && sender) this.lead.queue.report(sender, text);
    else if (!this.#deliver(to, text, sender)) {
      return fail(`Cannot message ${labelOf(this.recordOf(to))}: it has ended${from ? "" : "; use ResumeCrewmate"}`);
    }
    return ok(`Sent. ${to} reads it at its next tool boundary.`);
  }

  /** Has a crewmate go on in the background. One that is running is only sent the message, unless it is interrupted. */
  async resume({ to, message, model, effort, interrupt }: Resumption, signal: AbortSignal) {
    const old = this.recordOf(to);
    const record = { ...old, model: model ?? old.model, effort: effort ?? old.effort };
    const latest = this.#latest(old);
    if (latest?.status === "running" && !interrupt) {
      if (model || effort) throw new MercuryError(`Cannot change ${labelOf(old)} while it runs: set interrupt too`);
      if (latest.send(message)) return { crewmate: latest, isQueued: true };
    }
    const verdict = this.lead.guard.judge("Crewmate", [useOf(record.type)]);
    if (verdict.decision === "deny") throw new MercuryError(`Cannot resume ${labelOf(old)}: ${verdict.reason}`);
    // A model that cannot be had must not cost the running crewmate its life.
    if (model) await this.lead.openModel(model);
    await latest?.supersede();
    return { crewmate: await this.#start(record, { prompt: message, isBackground: true, signal }), isQueued: false };
  }

  /** Throws a `MercuryError` when there is none of that id or name. */
  recordOf(idOrName: string): CrewmateRecord {
    const record = this.#records.find(idOrName);
    if (record) return record;
    const known = this.#records.all.map(labelOf).join(", ");
    throw new MercuryError(
      `There is no crewmate "${idOrName}"; ${known ? `there are ${known}` : "none has been started"}`,
    );
  }

  /** A line for each crewmate. */
  describe(): string[] {
    return this.#records.all.map((record) => {
      const { type, model, description } = record;
      return [labelOf(record), this.#latest(record)?.status ?? "ended", type, model, description].join(" · ");
    });
  }

  async close(): Promise<void> {
    this.#closing.abort(new MercuryError("The session has ended"));
    await Promise.allSettled(this.#starting.values());
    await Promise.all(this.#records.all.map(async (record) => await this.#latest(record)?.stop()));
  }

  #latest({ id }: CrewmateRecord): Crewmate | undefined {
    const task = this.lead.tasks.get(id);
    return task instanceof Crewmate ? task : undefined;
  }

  #recordFor(assignment: Assignment, callId: string): CrewmateRecord {
    const { description, cwd = ".", worktree_at: ref, output_schema: schema, schema_mode } = assignment;
    const { place, model } = this.lead;
    const definition = definitionNamed(this.roster, assignment.crewmate_type || GENERAL.name);
    const id = `crew-${crypto.randomUUID().slice(0, 8)}`;
    const isIsolated = assignment.isolation || definition.isolation || ref;
    return {
      id,
      name: assignment.name || id,
      type: definition.name,
      description,
      callId,
      createdAt: Date.now(),
      model: assignment.model || definition.model || model.id,
      effort: assignment.effort ?? definition.effort ?? "high",
      folder: absolutePath(cwd, place),
      worktree: isIsolated ? { ref: ref || undefined } : undefined,
      answer: schema && { schema, isStrict: schema_mode === "strict" },
    };
  }

  /** A name stands for one running crewmate, so that a message has one reader. */
  #start(record: CrewmateRecord, start: Start): Promise<Crewmate> {
    const { name } = record;
    const running = this.#records.all.filter((other) => this.#latest(other)?.status === "running");
    const names = new Set([...this.#starting.keys(), ...running.map((other) => other.name)]);
    if (names.size >= MOST_AT_ONCE) {
      throw new MercuryError(`Cannot start a crewmate: ${MOST_AT_ONCE} are at work; try again after one has reported`);
    }
    if (name === MAIN || names.has(name)) {
      throw new MercuryError(`Cannot start a crewmate named "${name}": that name is in use; choose another`);
    }
    const signal = AbortSignal.any([start.signal, this.#closing.signal]);
    const opened = this.#open(record, { ...start, signal }).finally(() => this.#starting.delete(name));
    this.#starting.set(name, opened);
    return opened;
  }

  async #open(record: CrewmateRecord, { signal, ...start }: Start): Promise<Crewmate> {
    const { lead } = this;
    const { id, effort, answer } = record;
    const definition = definitionNamed(this.roster, record.type);
    const model = await lead.openModel(record.model);
    if (answer) await structuredAnswer(answer.schema);
    const relay = new Relay(lead.transcript, record);
    const journal = this.#records.openJournal(id);
    let workplace, agent;
    try {
      workplace = await openWorkplace(lead, record, signal);
      agent = await openCrewAgent(lead, {
        id,
        definition,
        model,
        effort,
        cwd: workplace.cwd,
        journal,
        show: relay.show,
        launch: lead.launch,
        plugs: lead.features.flatMap((feature) => feature.forCrewmate ?? []),
        hooks: lead.hooks?.forCrewmate,
      });
      if (workplace.note) agent.transcript.tellModel(workplace.note);
      signal.throwIfAborted();
      this.#records.save(record);
      announce(lead);
      const crewmate = new Crewmate({ lead, agent, record, relay, workplace, ...start });
      lead.tasks.set(id, crewmate);
      return crewmate;
    } catch (error) {
      await agent?.close();
      journal.close();
      await workplace?.leave();
      throw error;
    }
  }
}

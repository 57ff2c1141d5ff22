// One of the editor's sessions, and the runner behind it.
import type * as acp from "@agentclientprotocol/sdk";
import type { Outcome } from "../../client/schemas.ts";
import type { MercurySession } from "../../client/session.ts";
import { sessionWithId } from "../../journal/store.ts";
import type { Facts } from "../../protocol/facts.ts";
import type { LaunchOptions } from "../../protocol/launch-options.ts";
import { type Part, textOf } from "../../protocol/messages.ts";
import { EFFORTS, MODES } from "../../protocol/modes.ts";
import type { Row } from "../../protocol/rows.ts";
import { VERSION } from "../../protocol/version.ts";
import { providerContext } from "../../providers/provider-context.ts";
import type { ProviderModels } from "../../providers/reachable-models.ts";
import { openSettings, type Settings } from "../../settings/settings.ts";
import { grantTrust } from "../../settings/trust.ts";
import type { Place } from "../../workspace/place.ts";
import { openRunner } from "../open-runner.ts";
import { EditorFiles } from "./editor-files.ts";
import type { Editor } from "./editor.ts";
import { badRequest, failure, signedOut } from "./errors.ts";
import { askSovereignConsent } from "./permission.ts";
import { type Chosen, modeState, NO_EFFORT, pickers } from "./pickers.ts";
import { runnerCallbacks } from "./runner-host.ts";
import { Updates } from "./updates.ts";

const TRUST = { name: "trust", description: "this folder is not trusted: trust it, and load its configuration" };

function stopReasonOf({ status, stop, error }: Outcome): acp.StopReason {
  if (status === "interrupted") return "cancelled";
  if (status === "refused") return "refusal";
  if (status === "turn_limit") return "max_turn_requests";
  if (stop === "max_tokens" || error?.class === "output_limit") return "max_tokens";
  if (status === "completed") return "end_turn";
  throw (error?.class === "auth" ? signedOut : failure)(error?.message ?? `The turn ended as ${status}`);
}

function oneOf<Value extends string>(values: readonly Value[], given: unknown, noun: string): Value {
  const value = values.find((each) => each === given);
  if (value) return value;
  throw badRequest(`Cannot use the ${noun} "${given}": give one of ${values.join(", ")}`);
}

export class EditorSession {
  readonly #files: EditorFiles;
  readonly #updates: Updates;
  readonly #closing = new AbortController();
  /** What the editor was last told, by the kind of update. */
  readonly #told = new Map<string, string>();
  /** Aborts the prompts that have come so far. */
  #cancelling = new AbortController();
  /** Absent once it has ended. The next request starts another. */
  #runner: Promise<MercurySession> | undefined;
  #settings: Settings;
  #facts!: Facts;
  #chosen: Chosen | undefined;
  #providers: ProviderModels[] = [];
  #hasConsent: boolean;
  #hasPrompted = false;
  #isKnownToEditor = false;

  constructor(
    private readonly editor: Editor,
    private readonly place: Place,
    private readonly options: LaunchOptions,
    private readonly warn: (text: string) => void,
  ) {
    this.#files = new EditorFiles(editor);
    this.#updates = new Updates(editor, place, this.#files.textsOf);
    this.#settings = this.#readSettings();
    this.#hasConsent = options.mode === "sovereign" || this.#settings.values.guardrails?.sovereignConsentSeen === true;
  }

  /** Starts the runner, and gives what the reply to `session/new` or `session/load` holds. */
  async open({ replay }: { replay: boolean }): Promise<acp.LoadSessionResponse> {
    const runner = await this.#connect();
    if (replay) {
      this.#updates.isReplaying = true;
      await runner.attach(0).finally(() => (this.#updates.isReplaying = false));
      this.#updates.abandon();
    }
    // An editor drops the updates of a session that it has yet to hear of, and a list of models can be slow.
    setTimeout(() => {
      this.#isKnownToEditor = true;
      this.#tellChanges();
      this.#listModels().catch((error) => this.warn(String(error)));
    });
    const { mode } = this.#chosen!;
    const configOptions = this.configOptions;
    this.#isNews({ sessionUpdate: "current_mode_update", currentModeId: mode });
    this.#isNews({ sessionUpdate: "config_option_update", configOptions });
    return { modes: modeState(mode, this.#facts.available_modes), configOptions };
  }

  get configOptions(): acp.SessionConfigOption[] {
    return pickers(this.#chosen!, this.#facts.available_modes, this.#providers);
  }

  async prompt(content: Part[], request: AbortSignal): Promise<acp.StopReason> {
    if (!this.#settings.trusted && textOf(content) === `/${TRUST.name}`) return await this.#trust();
    const cancelled = AbortSignal.any([request, this.#cancelling.signal, this.#closing.signal]);
    const runner = await this.#connect();
    if (cancelled.aborted) return "cancelled";
    if (!this.#hasPrompted) this.#mentionTrust();
    this.#hasPrompted = true;

    const id = crypto.randomUUID();
    const stop = () =>
      void runner.withdraw(id).then(({ withdrawn }) => withdrawn || runner.interrupt()).catch(() => {});
    cancelled.addEventListener("abort", stop);
    try {
      const outcome = await runner.prompt(content, { id });
      await this.#refresh(runner);
      return cancelled.aborted ? "cancelled" : stopReasonOf(outcome);
    } catch (error) {
      if (cancelled.aborted) return "cancelled";
      throw error;
    } finally {
      cancelled.removeEventListener("abort", stop);
    }
  }

  /** Ends every prompt, and also a turn that a crewmate's report started. */
  async cancel(): Promise<void> {
    this.#cancelling.abort();
    this.#cancelling = new AbortController();
    await this.#runner?.then((runner) => runner.interrupt()).catch(() => {});
  }

  async setMode(given: unknown): Promise<void> {
    const mode = oneOf(MODES, given, "mode");
    if (mode === "sovereign" && this.#facts.available_modes.includes(mode)) {
      this.#hasConsent ||= await askSovereignConsent(this.editor);
      if (!this.#hasConsent) throw badRequest("Did not turn on Sovereign mode: it needs your consent");
    }
    this.#choose(await (await this.#connect()).setMode(mode));
  }

  async setOption(id: string, value: unknown): Promise<void> {
    const option = oneOf(["permission-mode", "model", "effort"], id, "option");
    if (option === "permission-mode") return await this.setMode(value);
    const runner = await this.#connect();
    if (option === "model") this.#choose({ model: (await runner.setModel(String(value))).model });
    else if (value !== NO_EFFORT) this.#choose({ effort: (await runner.setEffort(oneOf(EFFORTS, value, id))).effort });
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#stopRunner();
  }

  #readSettings(): Settings {
    return openSettings(this.place, { ...this.options, warn() {} }); // The runner gives the warnings.
  }

  #connect(): Promise<MercurySession> {
    if (this.#closing.signal.aborted) throw failure("The session has been closed");
    if (this.#runner) return this.#runner;
    const started = this.#runner = this.#startRunner();
    started.then((runner) => runner.closed).catch(() => {}).then(() => {
      if (this.#runner === started) this.#runner = undefined;
      this.#updates.abandon();
    });
    return started;
  }

  async #startRunner(): Promise<MercurySession> {
    const { editor, place, warn } = this;
    const { sessionId } = editor;
    const isSaved = sessionWithId(place, sessionId) !== undefined;
    const options = { ...this.options, ...this.#chosen, ...isSaved ? { resume: sessionId } : { sessionId } };
    const runner = await openRunner(place, options, {
      ...runnerCallbacks(editor, this.#updates, place.cwd, this.#files.textsOf),
      openFiles: this.#files.forRunner,
      host: { name: "mercury acp", version: VERSION },
      attended: true,
      partial: true,
      warn,
    });
    runner.on("row", (row) => this.#see(row));
    const { permission_mode: mode } = await runner.facts();
    const isLoading = isSaved && !this.#chosen;
    if (mode === "sovereign" && (isLoading || !this.#hasConsent)) await runner.setMode("default");
    await this.#refresh(runner);
    return runner;
  }

  async #stopRunner(): Promise<void> {
    await this.#runner?.then((runner) => runner.close(), () => {});
    this.#runner = undefined;
  }

  #see(row: Row): void {
    this.#updates.show(row);
    const mode = row.type === "mode" && !this.#updates.isReplaying && MODES.find((each) => each === row.mode);
    if (mode && this.#chosen) this.#choose({ mode });
  }

  #choose(choice: Partial<Chosen>): void {
    Object.assign(this.#chosen!, choice);
    this.#tellChanges();
  }

  async #refresh(runner: MercurySession): Promise<void> {
    const { permission_mode: mode, model, effort_sent: effort } = this.#facts = await runner.facts();
    this.#chosen = { mode, model: model.effective, effort };
    this.#tellChanges();
  }

  async #listModels(): Promise<void> {
    const { reachableModels } = await import("../../providers/reachable-models.ts");
    const context = providerContext(this.place, this.#settings);
    this.#providers = (await reachableModels(context, this.#chosen!.model)).providers;
    this.#tellChanges();
  }

  #tellChanges(): void {
    if (!this.#isKnownToEditor || this.#closing.signal.aborted) return;
    const { commands, title, usage } = this.#facts;
    const own = commands.map(({ name, summary }) => ({ name, description: summary }));
    const cost = usage.has_unknown_model_cost ? undefined : { amount: usage.total_cost_usd, currency: "USD" };
    const updates: acp.SessionUpdate[] = [
      { sessionUpdate: "current_mode_update", currentModeId: this.#chosen!.mode },
      { sessionUpdate: "config_option_update", configOptions: this.configOptions },
      { sessionUpdate: "available_commands_update", availableCommands: this.#settings.trusted ? own : [...own, TRUST] },
      { sessionUpdate: "usage_update", used: usage.context.used, size: usage.context.window, cost },
      ...title ? [{ sessionUpdate: "session_info_update", title } as const] : [],
    ];
    for (const update of updates) if (this.#isNews(update)) this.editor.update(update);
  }

  #isNews(update: acp.SessionUpdate): boolean {
    const [before, now] = [this.#told.get(update.sessionUpdate), JSON.stringify(update)];
    this.#told.set(update.sessionUpdate, now);
    return now !== before;
  }

  #mentionTrust(): void {
    const { files = [], settings = [] } = this.#settings.leftOut ?? {};
    const lost = [...files, ...settings].join(", ");
    if (!lost) return;
    this.editor.notice("warning", `This folder is not trusted, so Mercury left out ${lost}. Send /trust to load them.`);
  }

  /** A runner reads its folder's configuration as it starts, so the session goes on in a new one. */
  async #trust(): Promise<acp.StopReason> {
    if ((await (await this.#connect()).facts()).turn_id) throw failure("Cannot trust the folder in mid-turn: wait");
    const { folder, saved } = await grantTrust(this.place, this.place.cwd);
    if (!saved) this.options.trust = true;
    this.#settings = this.#readSettings();
    await this.#stopRunner();
    await this.#connect();
    this.editor.say(`Trusted "${folder}" ${saved ? "from now on" : "for this session"}.`);
    return "end_turn";
  }
}

import { runtime } from "#runtime";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { OpenTask, TaskList } from "../../agent/task-list.ts";
import type { Effect } from "../../permissions/effects.ts";
import { attempt, MercuryError } from "../../protocol/errors.ts";
import { sleep } from "../../protocol/waiting.ts";
import { foldRuns } from "../../tools/shell/fold-runs.ts";
import { programEnv } from "../../tools/shell/program-env.ts";
import type { ToolEnv } from "../../tools/tool-env.ts";
import { type CallContext, fail, ok, type ToolResult } from "../../tools/tool.ts";
import { withLock } from "../../workspace/lock.ts";
import { startDetached } from "../../workspace/processes.ts";
import { Keeper, KEEPER_WORDS, type Orders } from "./keeper.ts";
import { unmetChecks } from "./readiness.ts";
import { definitionFor, findService, inputLine, projectServices, required, serviceEffects } from "./service-effects.ts";
import { ServiceFolder, type ServiceState } from "./service-folder.ts";
import type { Check, Definition, ServiceInput } from "./service-input.ts";
import { description, lifecycleOf, listLine, logPage, statusOf, unreadLog } from "./service-report.ts";

const POLL_MS = 25;
const WATCH_MS = 500;
const PROGRESS_MS = 1000;
/** How long a keeper has to start, or to do as it is asked. */
const KEEPER_PATIENCE_MS = 15_000;
/** With no checks to wait for, this is long enough to see most programs fail to start. */
const FIRST_MOMENT_MS = 200;
const FAILURE_LINES = 30;
const RECENT_LINES = 200;
/** A service prints to a terminal, but one that nobody looks at. */
const NO_SCREEN = { TERM: "dumb", PAGER: "cat", GIT_PAGER: "cat" };

async function until(isDone: () => boolean, action: string): Promise<void> {
  for (const deadline = performance.now() + KEEPER_PATIENCE_MS; !isDone(); await sleep(POLL_MS)) {
    if (performance.now() > deadline) throw new MercuryError(`Cannot ${action}: its keeper does not answer; try again`);
  }
}

const lastLines = (folder: ServiceFolder) => logPage(folder, { limitLines: FAILURE_LINES }).text;

const unreadLines = ({ output }: OpenTask) =>
  foldRuns(output?.unread() ?? "").trimEnd().split("\n").slice(-FAILURE_LINES).join("\n");

/** A session's own services, and its project's. */
export class Services {
  readonly #roots: Record<Definition["lifecycle"], string>;
  /** The service that each call was judged for, which is what it starts whatever has changed since. */
  readonly #judged = new WeakMap<ServiceInput, Definition | undefined>();
  /** By folder, the tasks of those that this session started. */
  readonly #started = new Map<string, OpenTask>();
  readonly #keepers: Keeper[] = [];
  readonly #watches: ReturnType<typeof setInterval>[] = [];

  constructor(private readonly tasks: TaskList) {
    const { toolEnv, place } = tasks.agent;
    this.#roots = {
      session: join(toolEnv.spillFolder, `services-${crypto.randomUUID()}`),
      project: projectServices(place),
    };
    tasks.atClose(async () => {
      this.#watches.forEach((watch) => clearInterval(watch));
      await Promise.all(this.#keepers.map((keeper) => keeper.stop()));
      rmSync(this.#roots.session, { recursive: true, force: true });
    });
  }

  effects(input: ServiceInput, toolEnv: ToolEnv): Promise<Effect[]> {
    this.#judged.set(input, definitionFor(input, toolEnv, Object.values(this.#roots)));
    return serviceEffects(input, this.#judged.get(input), toolEnv);
  }

  async run(input: ServiceInput, context: CallContext): Promise<ToolResult> {
    if (input.op === "list") return ok(this.#all().map(listLine).join("\n") || "There are no services.");
    const name = required(input, "name");
    const definition = this.#judged.get(input);
    if (!definition) {
      const names = this.#all().map((state) => state.definition.name).join(", ") || "none";
      return fail(`There is no service named "${name}". Those that exist: ${names}.`);
    }
    const folder = new ServiceFolder(join(this.#roots[definition.lifecycle], name));
    switch (input.op) {
      case "start":
        return await this.#start(folder, definition, input.timeout, context);
      case "restart":
        await this.#stop(folder);
        return await this.#start(folder, definition, input.timeout, context);
      case "stop":
        await this.#stop(folder);
        return ok(`${name} is ${statusOf(folder.state()!)}.`);
      case "describe":
        return ok(description(folder.state()!));
      case "wait":
        return await awaitReady(folder, input.timeout, context);
      case "input":
        return await write(folder, inputLine(required(input, "text")));
      case "logs": {
        const { text, cursor } = logPage(folder, input);
        const output = this.#started.get(folder.path)?.output;
        if (!input.filterRegex && output?.unread() && !folder.readLog(cursor).text) output.markRead();
        return ok(`${text || "[No lines]"}\n[${name} is ${statusOf(folder.state()!)}. Next cursor: ${cursor}]`);
      }
    }
  }

  #all(): ServiceState[] {
    return Object.values(this.#roots).flatMap((root) =>
      (attempt(() => readdirSync(root)) ?? []).sort().flatMap((name) =>
        new ServiceFolder(join(root, name)).state() ?? []
      )
    );
  }

  async #start(folder: ServiceFolder, definition: Definition, timeoutMs: number, context: CallContext) {
    const { name } = definition;
    mkdirSync(dirname(folder.path), { recursive: true, mode: 0o700 });
    // No service's name starts with a dot.
    const { launch, halt } = await withLock(join(dirname(folder.path), `.${name}.lock`), () => {
      const holder = findService(name, Object.values(this.#roots))?.state();
      if (holder?.status !== "running") return this.#launch(folder, definition, context);
      throw new MercuryError(`Cannot start "${name}": it exists. Use it, restart it or stop it.\n${listLine(holder)}`);
    });
    const task = this.#openTask(folder, context.callId, halt);
    try {
      if (definition.readiness.length === 0) await sleep(FIRST_MOMENT_MS);
      return await awaitReady(folder, timeoutMs, context, timeoutMs > 0 ? task.stop : undefined);
    } catch (error) {
      await task.stop();
      throw error;
    } finally {
      this.#watch(folder, launch, task);
    }
  }

  /** Makes a task of a project service that an earlier session left running, if there is one of that name. */
  follow(name: string, callId: string): OpenTask | undefined {
    const state = this.#all().find(({ definition, status }) => definition.name === name && status === "running");
    if (!state) return undefined;
    const folder = new ServiceFolder(join(this.#roots[state.definition.lifecycle], name));
    const task = this.#openTask(folder, callId, () => requestStop(folder, state.launch));
    this.#watch(folder, state.launch, task);
    return task;
  }

  #openTask(folder: ServiceFolder, callId: string, halt: () => Promise<void>): OpenTask {
    const { definition: { name, lifecycle }, logStart } = folder.written()!;
    const recent = () => logPage(folder, { limitLines: RECENT_LINES }).text;
    const output = unreadLog(folder, logStart);
    const task = this.tasks.open({
      kind: "service",
      name,
      callId,
      outlives: lifecycle === "project",
      recent,
      output,
      halt,
    });
    this.#started.set(folder.path, task);
    return task;
  }

  async #launch(folder: ServiceFolder, definition: Definition, { toolEnv, confinement }: CallContext) {
    const { command, args, cwd, name } = definition;
    const orders: Orders = {
      definition,
      launch: crypto.randomUUID(),
      folder: folder.path,
      argv: confinement?.confine([command, ...args], cwd, { lasting: true }) ?? [command, ...args],
      env: { ...await programEnv(toolEnv, { folder: cwd }), ...NO_SCREEN, ...definition.env },
      secrets: [...toolEnv.secrets],
    };
    const { launch } = orders;
    let halt = () => requestStop(folder, launch);
    if (definition.lifecycle === "project") {
      const options = { cwd: toolEnv.place.userHome, env: toolEnv.childEnv(), input: JSON.stringify(orders) };
      await startDetached([...runtime.selfCommand(), ...KEEPER_WORDS], options);
    } else {
      const keeper = new Keeper(orders);
      this.#keepers.push(keeper);
      halt = () => keeper.stop();
    }
    await until(() => folder.written()?.launch === launch, `start "${name}"`);
    return { launch, halt };
  }

  async #stop(folder: ServiceFolder): Promise<void> {
    await this.#started.get(folder.path)?.stop();
    await requestStop(folder, folder.written()?.launch);
  }

  /** Tells of restarts, and of an end that this session did not ask for. */
  #watch(folder: ServiceFolder, launch: string, task: OpenTask): void {
    if (task.status !== "running") return;
    const first = folder.state();
    // The call's own result has told the model of this.
    if (first && first.status !== "running") return task.end(endOf(first), statusOf(first));
    let restarts = first?.restarts;
    const watch = setInterval(() => {
      // Where there is no /proc, asking whether the keeper lives starts a process.
      const state = this.tasks.agent.place.platform === "linux" ? folder.state() : folder.written();
      if (state?.launch !== launch) task.end("completed", "Another session replaced or removed the service");
      else if (state.status !== "running") {
        task.end(endOf(state), `The service is ${statusOf(state)}`, unreadLines(task));
      } else if (state.restarts !== restarts) task.progress(statusOf(state));
      restarts = state?.restarts;
      if (task.status !== "running") clearInterval(watch);
    }, WATCH_MS);
    this.#watches.push(watch);
  }
}

const endOf = ({ status }: ServiceState) => (status === "failed" ? "failed" : "completed");

async function requestStop(folder: ServiceFolder, launch: string | undefined): Promise<void> {
  const isOver = () => {
    const state = folder.state();
    return state?.status !== "running" || state.launch !== launch;
  };
  if (isOver()) return;
  folder.send({ stop: true });
  await until(isOver, "stop the service");
}

async function write(folder: ServiceFolder, input: string): Promise<ToolResult> {
  const state = folder.state()!;
  const { name } = state.definition;
  if (state.status !== "running" || !state.pid) return fail(`Cannot write to "${name}": it is ${statusOf(state)}.`);
  const isWaiting = folder.send({ input });
  await until(() => !isWaiting(), `write to "${name}"`);
  return ok(`Written to ${name}. Its logs hold any answer.`);
}

/** `giveUp` stops a service that is not ready in time, which would otherwise hold its port with nobody using it. */
async function awaitReady(
  folder: ServiceFolder,
  timeoutMs: number,
  context: CallContext,
  giveUp?: () => Promise<void>,
): Promise<ToolResult> {
  const { toolEnv, signal, progress } = context;
  const began = performance.now();
  let unmet: Check[] = [];
  for (let shownAt = 0;; await sleep(POLL_MS)) {
    signal.throwIfAborted();
    const state = folder.state()!;
    const { name, readiness } = state.definition;
    const standing = `${name} is ${statusOf(state)}`;
    if (state.status !== "running") {
      const log = lastLines(folder);
      const text = [`${standing}.`, log].filter(Boolean).join("\n");
      return state.status === "completed" && readiness.length === 0 ? ok(text) : fail(text);
    }
    if (state.pid) unmet = await unmetChecks(folder, state, toolEnv.place.env);
    if (state.pid && unmet.length === 0) {
      return ok(`${standing}${readiness.length > 0 ? " and ready" : ""}. ${lifecycleOf(state)}`);
    }
    const elapsed = performance.now() - began;
    if (elapsed >= timeoutMs) {
      const verdict = `${giveUp ? `${name} was` : `${standing}, but`} not ready after ${timeoutMs} ms. Unmet: ${
        JSON.stringify(unmet)
      }.`;
      const log = lastLines(folder);
      await giveUp?.();
      const next = giveUp ? "So it was stopped: mend it or its checks, or raise timeout." : lifecycleOf(state);
      return fail(`${verdict} ${next}\n${log}`.trimEnd());
    }
    if (elapsed - shownAt < PROGRESS_MS) continue;
    shownAt = elapsed;
    const line = logPage(folder, { limitLines: 1 }).text.slice(0, 200) || undefined;
    progress({ source: "shell", line, elapsed_s: Math.round(elapsed / 1000), budget_ms: timeoutMs });
  }
}

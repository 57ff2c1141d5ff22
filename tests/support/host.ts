// A host that speaks to the real `mercury runner` by hand, and shares no code with it.
import { once } from "node:events";
import { jsonLines } from "./world.ts";

export const HELLO = {
  protocol: 1,
  host: { name: "test", version: "1" },
  capabilities: { holds_asks: true, elicitation: false, partial_rows: false },
};

/** Starts a runner, and sends it nothing. */
export function startHost(world, model, { flags = [], env, cwd } = {}) {
  const { child, printed, exited } = world.start(["runner", ...flags], { env: { ...model?.env, ...env }, cwd });
  const messages = () => jsonLines(printed.stdout.slice(0, printed.stdout.lastIndexOf("\n") + 1));
  const notified = (method) => messages().filter((message) => message.method === method);
  const died = exited.then(({ code, stderr }) => new Error(`The runner exited with ${code}: ${stderr}`));
  let lastId = 0;

  const host = {
    child,
    exited,
    messages,
    notified,
    rows: (type) => notified("row").map(({ params }) => params).filter((row) => !type || row.type === type),
    write: (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`),

    /** Waits until `find` gives something. */
    async until(find) {
      while (!find()) {
        const event = await Promise.race([once(child.stdout, "data"), died]);
        if (event instanceof Error && !find()) throw event;
      }
      return find();
    },

    /** Resolves to the whole reply. */
    call(method, params) {
      const id = ++lastId;
      host.write({ id, method, params });
      return host.until(() => messages().find((message) => message.id === id && !message.method));
    },

    /** Resolves to the result. */
    async ask(method, params) {
      const { result, error } = await host.call(method, params);
      if (error) throw new Error(`${method}: ${error.message}`);
      return result;
    },

    prompt: (content, fields) => host.ask("queue/add", { type: "prompt", content, ...fields }),
    outcome: (number = 1) => host.until(() => host.rows("outcome")[number - 1]),
    permissionRequest: (number = 1) => host.until(() => notified("permission/request")[number - 1]),
    answer: ({ id }, result) => host.write({ id, result }),

    close() {
      child.stdin.end();
      return exited;
    },
  };
  return host;
}

/** Starts a runner and opens its session. `hello` adds to the params of `initialize`. */
export async function openHost(world, model, { hello, ...options } = {}) {
  const host = startHost(world, model, options);
  return Object.assign(host, { opened: await host.ask("initialize", { ...HELLO, ...hello }) });
}

/** A step of a script that is held back until `release`. */
export function held(answer) {
  const { promise, resolve } = Promise.withResolvers();
  return Object.assign(() => promise, { release: () => resolve(answer) });
}

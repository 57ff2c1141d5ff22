// The programs that run cells. Each reads one JSON message a line from stdin, and writes its own messages among the
// cell's output, each on a line behind a marker, so that the two stay in order.

const PYTHON = String.raw`
import os, sys
here = sys.path.pop(0)  # The project's own json.py must not be taken for ours.
import ast, base64, inspect, io, json, linecache, threading, traceback, types
sys.path.insert(0, here)
marker = os.environ.pop("MERCURY_KERNEL_MARKER")
inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(1, 2)
calling = threading.Lock()

def send(**message):
    outbox.write((marker + json.dumps(message, default=str) + "\n").encode())
    outbox.flush()

class ToolError(Exception):
    pass

class Tools:
    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        def call(fields={}, **more):
            with calling:
                send(tool=name, input={**fields, **more})
                answer = json.loads(inbox.readline())
            if not answer["ok"]:
                raise ToolError(answer["text"])
            return answer["text"]
        return call

def show(thing):
    """Sends a figure, or anything that a notebook would show as a PNG. Says whether it was one."""
    if isinstance(thing, getattr(sys.modules.get("matplotlib.figure"), "Figure", ())):
        file = io.BytesIO()
        thing.savefig(file, format="png", dpi=100, bbox_inches="tight")
        png = file.getvalue()
        if "matplotlib.pyplot" in sys.modules:
            sys.modules["matplotlib.pyplot"].close(thing)
    else:
        png = callable(getattr(type(thing), "_repr_png_", None)) and thing._repr_png_()
    if isinstance(png, bytes):
        send(picture=base64.b64encode(png).decode())
    return isinstance(png, bytes)

def show_plots(*_, **__):
    pyplot = sys.modules.get("matplotlib.pyplot")
    for number in pyplot.get_fignums() if pyplot else []:
        figure = pyplot.figure(number)
        pyplot.close(figure)
        show(figure)

class PlotWatcher:
    """Finds no module. It only makes plt.show() ours, at the moment when a cell imports pyplot."""
    def find_spec(self, name, *_):
        if name == "matplotlib.pyplot":
            from matplotlib.backends import backend_agg
            backend_agg.show = show_plots

os.environ["MPLBACKEND"] = "agg"  # A window would keep the cell waiting.
sys.meta_path.insert(0, PlotWatcher())

main = sys.modules["__main__"] = types.ModuleType("cells")
main.__dict__.update(__name__="__main__", tool=Tools(), ToolError=ToolError)
loop = None

def execute(tree, name, mode):
    global loop
    code = compile(tree, name, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    value = eval(code, main.__dict__)
    if not code.co_flags & inspect.CO_COROUTINE:
        return value
    import asyncio
    loop = loop or asyncio.new_event_loop()
    return loop.run_until_complete(value)

def run(source, name):
    linecache.cache[name] = (len(source), None, source.splitlines(True), name)
    tree = ast.parse(source, name)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    execute(tree, name, "exec")
    value = last and execute(ast.Expression(last.value), name, "eval")
    if value is not None and not show(value):
        print(repr(value))
    show_plots()

for number, line in enumerate(iter(inbox.readline, b""), 1):
    try:
        run(json.loads(line)["code"], "<cell %d>" % number)
        send(ok=True)
    except BaseException as error:
        trace = error.__traceback__
        while trace and not trace.tb_frame.f_code.co_filename.startswith("<cell"):
            trace = trace.tb_next
        traceback.print_exception(type(error), error, trace, file=sys.__stdout__)
        send(ok=False)
`;

const JAVASCRIPT = String.raw`(async () => {
  const { default: kernel } = await import("node:process");
  const { inspect, format } = await import("node:util");
  const { createInterface } = await import("node:readline");
  globalThis.require ??= (await import("node:module")).createRequire(kernel.cwd() + "/");
  const marker = kernel.env.MERCURY_KERNEL_MARKER;
  delete kernel.env.MERCURY_KERNEL;
  delete kernel.env.MERCURY_KERNEL_MARKER;
  const write = kernel.stderr.write = kernel.stdout.write.bind(kernel.stdout);
  const print = (...values) => void write(format(...values) + "\n");
  for (const name of ["log", "info", "debug", "warn", "error"]) console[name] = print;
  const send = (message) => write(marker + JSON.stringify(message) + "\n");
  const complain = (error) => print("%s", error instanceof Error ? error.name + ": " + error.message : inspect(error));
  kernel.on("uncaughtException", complain).on("unhandledRejection", complain);

  const waiting = [];
  const call = (tool) => (input = {}) =>
    new Promise((resolve, reject) => {
      send({ tool, input });
      waiting.push(({ ok, text }) => ok ? resolve(text) : reject(Object.assign(new Error(text), { name: "ToolError" })));
    });
  globalThis.tool = new Proxy({}, { get: (_, name) => typeof name === "string" && name !== "then" ? call(name) : undefined });

  async function run({ code, names }) {
    try {
      for (const name of names) {
        Reflect.defineProperty(globalThis, name, { value: globalThis[name], writable: true, configurable: true });
      }
      const value = await (0, eval)(code);
      if (value !== undefined) print("%s", inspect(value, { depth: 4 }));
      send({ ok: true });
    } catch (error) {
      complain(error);
      send({ ok: false });
    }
  }
  createInterface({ input: kernel.stdin }).on("close", () => kernel.exit()).on("line", (line) => {
    const message = JSON.parse(line);
    if ("code" in message) run(message);
    else waiting.shift()(message);
  });
})()`;

/** How to start a kernel on an interpreter. Its source goes by a variable, which no command line can garble. */
export function kernelLaunch(interpreter: string): { words: string[]; source: string } {
  if (interpreter.startsWith("py")) {
    return { words: ["-u", "-X", "utf8", "-c", "import os; exec(os.environ.pop('MERCURY_KERNEL'))"], source: PYTHON };
  }
  return {
    words: [
      interpreter === "deno" ? "eval" : "-e",
      "import('node:process').then(({ env }) => (0, eval)(env.MERCURY_KERNEL))",
    ],
    source: JAVASCRIPT,
  };
}

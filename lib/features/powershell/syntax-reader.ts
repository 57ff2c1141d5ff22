import { dirname } from "node:path";
import type { Node, Parse } from "../../permissions/powershell/syntax.ts";
import { attempt } from "../../protocol/errors.ts";
import type { Place } from "../../workspace/place.ts";
import { type Child, startProcess } from "../../workspace/processes.ts";
import { encodedLine, scriptLaunch } from "./script-launch.ts";

const PATIENCE_MS = 30_000;

/** Answers each script with one line: its nodes, parents first, or null when it does not parse. */
const PARSER = String.raw`
while ($null -ne ($line = [Console]::In.ReadLine())) {
  $faults = $null
  $text = [Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($line))
  $root = [Management.Automation.Language.Parser]::ParseInput($text, [ref]$null, [ref]$faults)
  if ($faults) { [Console]::Out.WriteLine('null'); continue }
  $places = [Collections.Generic.Dictionary[object, int]]::new()
  $rows = foreach ($node in $root.FindAll({ $true }, $true)) {
    $parent = $node.Parent
    while ($parent -and -not $places.ContainsKey($parent)) { $parent = $parent.Parent }
    $places[$node] = $places.Count
    $fact = -join ($node.Value, $node.VariablePath.UserPath, $node.ParameterName, $node.TypeName.FullName, $node.Operator, $node.Flags)
    $type = $node.GetType().Name -replace 'Ast$'
    if ($type -eq 'FunctionDefinition') { $fact = $node.Name }
    , @($type, $node.Extent.StartOffset, $node.Extent.EndOffset, $(if ($parent) { $places[$parent] } else { -1 }), $fact)
  }
  [Console]::Out.WriteLine((ConvertTo-Json -Compress -InputObject @($rows)))
}`;

type Row = [type: string, start: number, end: number, parent: number, value: string];

function treeOf(rows: Row[], script: string): Node | undefined {
  const nodes: Node[] = [];
  for (const [type, start, end, parent, value] of rows) {
    const node = { type, start, value, text: script.slice(start, end), parent: nodes[parent], children: [] };
    node.parent?.children.push(node);
    nodes.push(node);
  }
  for (const { children } of nodes) children.sort((a, b) => a.start - b.start);
  return nodes[0];
}

/** PowerShell's own parser, kept running because it is slow to start. One that dies is started again. */
export class SyntaxReader {
  #child: Child | undefined;
  #onLine: (line: string) => void = () => {};
  #turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly program: string, private readonly place: Place) {}

  readonly parse: Parse = (script) => {
    const tree = this.#turn.then(() => this.#ask(script));
    this.#turn = tree.catch(() => {});
    return tree;
  };

  async close(): Promise<void> {
    await this.#child?.end();
  }

  async #ask(script: string): Promise<Node | undefined> {
    const child = this.#child ??= await this.#start();
    const timer = setTimeout(child.end, PATIENCE_MS);
    const line = await new Promise<string>((resolve) => {
      this.#onLine = resolve;
      child.write(encodedLine(script));
    });
    clearTimeout(timer);
    return attempt(() => treeOf(JSON.parse(line) ?? [], script));
  }

  async #start(): Promise<Child> {
    const { argv, input } = scriptLaunch(this.program, PARSER);
    const decoder = new TextDecoder();
    let unread = "";
    const child = await startProcess(argv, {
      cwd: dirname(this.program),
      env: { ...this.place.env, POWERSHELL_TELEMETRY_OPTOUT: "1" },
      stdin: true,
      onStdout: (chunk) => {
        const lines = (unread + decoder.decode(chunk, { stream: true })).split("\n");
        unread = lines.pop()!;
        for (const line of lines) if (/^(\[\[|null)/.test(line)) this.#onLine(line);
      },
    });
    child.write(input);
    child.exited.then(() => {
      this.#child = undefined;
      this.#onLine("null");
    });
    return child;
  }
}

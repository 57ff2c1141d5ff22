import assert from "node:assert/strict";
import { test } from "node:test";
import * as v from "valibot";
import { defineTool, ok } from "../../lib/tools/tool.ts";
import { Toolbox, unwrap } from "../../lib/tools/toolbox.ts";

const tool = (name, description, deferred) =>
  defineTool({
    name,
    description,
    deferred,
    input: v.object({ id: v.number() }),
    effects: () => [],
    run: () => ok(""),
  });

test("deferred tools come and go without changing the list, and are found by name or by words", async () => {
  const tools = [tool("Read", "Read a file")];
  const toolbox = new Toolbox(() => tools, { guard: { withholds: () => undefined } });
  const listed = () => toolbox.listed.map(({ name }) => name);
  const before = listed();
  tools.push(tool("CloseIssue", "Close a ticket", true), tool("Weather", "Tell the forecast", true));
  const search = async (query) => (await toolbox.find("ToolSearch").run({ query })).content[0].text;

  assert.deepEqual([before, listed()], [["Read", "ToolSearch", "ToolCall"], before]);
  assert.equal(await search("select:CloseIssue"), await search("ticket"));
  assert.deepEqual(JSON.parse((await search("ticket")).split("\n")[1]), {
    name: "CloseIssue",
    description: "Close a ticket",
    schema: { type: "object", properties: { id: { type: "number" } }, required: ["id"] },
  });
  assert.match(await search("nothing alike"), /No tool matches/);
  assert.match(await search("select:ToolSearch"), /"name":"ToolSearch"/);
});

test("a call through ToolCall is a call of the tool that it names", () => {
  const call = { type: "tool_call", id: "1", name: "ToolCall", input: { name: "Weather", input: { id: 3 } } };
  assert.deepEqual(unwrap(call), { ...call, name: "Weather", input: { id: 3 } });
});

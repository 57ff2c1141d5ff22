import * as v from "valibot";
import { defineTool, ok } from "./tool.ts";
import { TRAITS } from "./traits.ts";

/** The list lives in the results' details, so the journal keeps it and a screen can draw it. */
export const todoWrite = defineTool({
  ...TRAITS.TodoWrite,
  description: "Replace the todo list that the user sees. Use it for work of three or more steps, and keep it current.",
  input: v.object({
    todos: v.array(v.object({ content: v.string(), status: v.picklist(["pending", "in_progress", "completed"]) })),
  }),
  // Other agents keep an item that was given up in the list. Here it leaves.
  adapt: (input) =>
    Array.isArray(input.todos)
      ? { ...input, todos: input.todos.filter((todo) => !/^cancell?ed$/.test(todo?.status)) }
      : input,
  effects: () => [],
  run({ todos }) {
    const done = todos.filter((todo) => todo.status === "completed").length;
    return ok(`Todo list saved: ${done} of ${todos.length} done`, { todos });
  },
});

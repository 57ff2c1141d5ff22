/** A permission rule, `Tool` or `Tool(text)`, with a group for each part. It has no flags, as JSON Schema has none. */
export const RULE_SHAPE = /^\s*([\w*][\w*.:-]*)(?:\(([\s\S]*)\))?\s*$/;

const COMMON_TOOLS = ["Bash", "PowerShell", "Read", "Edit", "Write", "Grep", "Glob", "WebFetch", "WebSearch"];

/** The common tool that has this name in any case. Other agents spell these in lower case. */
export const commonTool = (name: string): string | undefined =>
  COMMON_TOOLS.find((tool) => tool.toLowerCase() === name.toLowerCase());

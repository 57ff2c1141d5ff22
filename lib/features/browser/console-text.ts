import { format } from "node:util";
import type { ConsoleMessage } from "puppeteer-core/internal/common/ConsoleMessage.js";

type Field = { name: string; type: string; value?: string };

/** A message as the browser's console shows it: with `%s` filled in, no styles, and the first fields of an object. */
export function consoleText(message: ConsoleMessage): string {
  const values = message.args().map((handle) => {
    const remote = handle.remoteObject();
    const { subtype, preview, description, unserializableValue, type } = remote;
    if ("value" in remote) return remote.value;
    if (!preview || (subtype && subtype !== "array")) return description ?? unserializableValue ?? type;
    const fields = preview.properties.map(({ name, type, value }: Field) =>
      (subtype ? "" : `${name}: `) + (type === "string" ? JSON.stringify(value) : value || type)
    );
    const inside = [...fields, ...preview.overflow ? ["…"] : []].join(", ");
    return subtype ? `[${inside}]` : `{${inside}}`;
  });
  if (values.length === 0) return message.text();
  // Node would put quotes around the text that stands for an object.
  const [first, ...rest] = values;
  return format(typeof first === "string" && rest.length > 0 ? first.replace(/%[oO]/g, "%s") : first, ...rest);
}

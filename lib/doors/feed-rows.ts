import { announce } from "../agent/drive-turn.ts";
import type { Session } from "../agent/session.ts";
import { MercuryError, messageOf } from "../protocol/errors.ts";
import { InputRowSchema } from "../protocol/inputs.ts";
import { checked } from "../protocol/issues.ts";
import { MAX_INPUT_BYTES } from "../protocol/limits.ts";
import { linesOf, TOO_LONG } from "../protocol/lines.ts";
import { parseJson } from "../protocol/parse-json.ts";

/** `--input rows`. A wrong row costs only itself. A line that is not JSON ends the feed, with a rejection. */
export async function feedRows(session: Session, input: AsyncIterable<Uint8Array>): Promise<void> {
  let number = 0;

  function refuse(why: string): void {
    announce(session.agent);
    session.agent.transcript.warn("input_refused", `Refused input row ${number}: ${why}`);
  }

  function parse(line: string): unknown {
    try {
      return parseJson(line);
    } catch (error) {
      throw new MercuryError(`Cannot read input row ${number}: ${messageOf(error)}; send one JSON object a line`);
    }
  }

  for await (const line of linesOf(input, MAX_INPUT_BYTES)) {
    number++;
    if (line === TOO_LONG) {
      refuse("it passes the limit of 32 MiB");
      continue;
    }
    const row = parse(line);
    try {
      await session.add(checked(InputRowSchema, row));
    } catch (error) {
      refuse(messageOf(error));
    }
  }
}

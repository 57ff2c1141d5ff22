import type { Mode } from "../protocol/modes.ts";
import type { Territory } from "./paths/territory.ts";
import type { Rule } from "./rules/rule.ts";

/** Everything that a decision depends on, beside the call itself. */
export interface Policy {
  mode: Mode;
  /** Refuses every change, whatever the mode and rules allow. */
  readOnly?: boolean;
  /** Whether the user has agreed to run the folder's code. */
  trusted?: boolean;
  rules: readonly Rule[];
  territory: Territory;
}

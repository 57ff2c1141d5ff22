import * as v from "valibot";
import { key } from "../keys.ts";

export const THEMES = ["auto", "dark", "light", "colorblind", "terminal"] as const;

export const view = () =>
  key(
    v.strictObject({
      concourse: key(v.boolean(), "Whether the screen has the Session Concourse. The default is true."),
      theme: key(
        v.picklist(THEMES),
        "The colours. auto and colorblind follow the terminal's background; terminal uses its own sixteen.",
      ),
    }),
    "The screen.",
  );

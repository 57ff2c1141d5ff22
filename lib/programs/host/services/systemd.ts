import { posix } from "node:path";
import { ABSENT } from "../shells/shell.ts";
import type { Manager } from "./manager.ts";

/** A unit takes C's escapes, and would expand a single `%` or `$`. */
const unitQuote = (word: string) => JSON.stringify(word).replace(/[%$]/g, "$&$&");

export const systemd: Manager = {
  description: "a systemd user service, and starts at login",
  definition: ({ label, home, script }) => ({
    path: posix.join(home, ".config", "systemd", "user", `${label}.service`),
    text: `[Unit]
Description=Mercury model host (${label})

[Service]
ExecStart=/bin/sh ${unitQuote(script)}
Restart=on-failure
RestartSec=10

[Install]
WantedBy=default.target
`,
  }),
  start: ({ label }) => `systemctl --user daemon-reload\nsystemctl --user enable --now ${label}.service`,
  stop: ({ label }) => `if systemctl --user is-enabled --quiet ${label}.service 2>/dev/null; then
  systemctl --user disable ${label}.service
fi
systemctl --user stop ${label}.service || ! systemctl --user is-active --quiet ${label}.service`,
  check: ({ label }) => `systemctl --user is-active --quiet ${label}.service || exit ${ABSENT}`,
};

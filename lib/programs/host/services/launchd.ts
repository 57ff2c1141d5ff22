import { posix } from "node:path";
import { shellQuote } from "../../../workspace/shell-quote.ts";
import { ABSENT } from "../shells/shell.ts";
import type { Layout, Manager } from "./manager.ts";

const DOMAIN = "gui/$(id -u)";

const xmlText = (text: string) => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const plistPath = ({ home, label }: Layout) => posix.join(home, "Library", "LaunchAgents", `${label}.plist`);

export const launchd: Manager = {
  description: "a launchd agent, and starts at login",
  // Without `Interactive`, macOS throttles an agent's processor and disk.
  definition: (layout) => ({
    path: plistPath(layout),
    text: `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>${layout.label}</string>
  <key>ProgramArguments</key><array><string>/bin/sh</string><string>${xmlText(layout.script)}</string></array>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`,
  }),
  start: (layout) => `launchctl bootstrap "${DOMAIN}" ${shellQuote(plistPath(layout))}`,
  // `bootout` returns early, and `bootstrap` fails until the old one has gone.
  stop: ({ label }) => `launchctl bootout "${DOMAIN}/${label}" 2>/dev/null || :
tries=0
while launchctl print "${DOMAIN}/${label}" >/dev/null 2>&1; do
  [ $((tries += 1)) -lt 150 ] || { echo 'launchd still has it' >&2; exit 1; }
  sleep 0.2
done`,
  check: ({ label }) => `launchctl print "${DOMAIN}/${label}" 2>/dev/null | grep -q 'pid = ' || exit ${ABSENT}`,
};

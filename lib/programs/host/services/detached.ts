import { shellQuote as quote } from "../../../workspace/shell-quote.ts";
import { ABSENT } from "../shells/shell.ts";
import type { Layout, Manager } from "./manager.ts";

/** A pid is handed out again, so the file also says when its process was born. A zombie has no birth. */
const knowing = ({ script }: Layout) => String.raw`file=${quote(`${script}.pid`)}
born() {
  if [ -d /proc/self ]; then
    sed 's/.*) //' "/proc/$1/stat" | awk -v boot="$(cat /proc/sys/kernel/random/boot_id)" '$1 != "Z" { print boot, $20 }'
  else
    LC_ALL=C TZ=UTC ps -o stat=,lstart= -p "$1" | awk '$1 !~ /^Z/ { print $2, $3, $4, $5, $6 }'
  fi 2>/dev/null
}
running() { [ -f "$file" ] && read -r pid birth <"$file" && [ -n "$birth" ] && [ "$(born "$pid")" = "$birth" ]; }`;

/** For a system with no service manager. The script gets a process group of its own, which is how it is stopped. */
export const detached: Manager = {
  description: "a detached process, since there is no service manager: start it again after a reboot",
  start: (layout) => `${knowing(layout)}
if command -v setsid >/dev/null; then apart=setsid; else apart=nohup; set -m; fi
$apart /bin/sh ${quote(layout.script)} </dev/null >/dev/null 2>&1 &
pid=$!
echo "$pid $(born $pid)" >"$file"
while running && ! kill -s 0 -- "-$pid" 2>/dev/null; do sleep 0.05; done`,
  stop: (layout) => `${knowing(layout)}
if running; then
  kill -s TERM -- "-$pid"
  tries=0
  while running && [ $((tries += 1)) -lt 200 ]; do sleep 0.05; done
  kill -s KILL -- "-$pid" 2>/dev/null || :
fi
rm -f "$file"`,
  check: (layout) => `${knowing(layout)}\nrunning || exit ${ABSENT}`,
};

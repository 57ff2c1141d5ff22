import { posix } from "node:path";
import { shellQuote as quote } from "../../../workspace/shell-quote.ts";
import { ABSENT, type Shell } from "./shell.ts";

/** A command that SSH runs gets a short PATH, which lacks the places where engines are installed. */
const USUAL_PLACES = "$HOME/.local/bin:/usr/local/bin:/opt/homebrew/bin:/home/linuxbrew/.linuxbrew/bin:/usr/sbin";

const SURVEY = String.raw`echo "home=$HOME"
if [ "$(uname)" = Darwin ]; then
  echo "memory=$(sysctl -n hw.memsize)"
  if launchctl print "gui/$(id -u)" >/dev/null 2>&1; then echo manager=launchd; fi
else
  awk '/^MemTotal:/ { printf "memory=%.0f\n", $2 * 1024 }' /proc/meminfo
  if systemctl --user show-environment >/dev/null 2>&1; then echo manager=systemd; fi
fi
nvidia-smi --query-gpu=memory.total --format=csv,noheader,nounits 2>/dev/null | sed 's/^/gpu=/'`;

const exists = (path: string) => `[ -e ${quote(path)} ] || exit ${ABSENT}`;
const makeRoomFor = (path: string) => `mkdir -p ${quote(posix.dirname(path))}`;

/** Linux and macOS. Paths are absolute, so none can be taken for an option. */
export const posixShell: Shell = {
  paths: posix,
  extension: "sh",
  reader: ["sh", "-s"],
  typed(line, remote) {
    const script = `PATH="$PATH:${USUAL_PLACES}"; ${line}`;
    return ["sh", "-c", remote ? quote(script) : script];
  },
  // The braces make the shell read all of the script before a command in it can.
  whole: (mark, body) => `set -e\nPATH="$PATH:${USUAL_PLACES}"\necho ${quote(mark)}\n{\n${body}\n} </dev/null\n`,

  survey: (programs) =>
    [SURVEY, ...programs.map((name) => `printf '%s=%s\\n' ${quote(name)} "$(command -v ${quote(name)})"`)].join("\n"),
  room: (folder) => `folder=${quote(folder)}
until [ -d "$folder" ]; do folder=$(dirname "$folder"); done
df -Pk "$folder" | sed -n 's/.* \\([0-9][0-9]*\\)  *[0-9]*% .*/\\1/p'
du -sk ${quote(folder)} 2>/dev/null | cut -f1`,
  exists,
  read: (path) => `${exists(path)}\ncat ${quote(path)}`,
  tail: (path, lines) => `${exists(path)}\ntail -n ${lines} ${quote(path)}`,
  digest: (path) =>
    `${exists(path)}\nif command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <${quote(path)}`,
  write: (path, text, { isPrivate } = {}) => `${makeRoomFor(path)}
rm -f ${quote(`${path}.new`)}
(${isPrivate ? "umask 077; " : ""}printf %s ${quote(text)} >${quote(`${path}.new`)})
mv -f ${quote(`${path}.new`)} ${quote(path)}`,
  move: (from, to) => `${makeRoomFor(to)}\nmv -f ${quote(from)} ${quote(to)}`,
  remove: (path) => `rm -rf ${quote(path)}`,
  // Once the connection has gone, printing fails, and that ends curl too.
  fetch: (url, path) => `${makeRoomFor(path)}
touch ${quote(path)}
curl -fsSL --globoff --retry 3 -C - -o ${quote(path)} --url ${quote(url)} &
curl=$!
trap 'kill $curl 2>/dev/null || :' EXIT
while kill -0 $curl 2>/dev/null; do wc -c <${quote(path)}; sleep 1; done
wait $curl`,

  launcher({ argv, env, forever }, log) {
    const command = `${argv.map(quote).join(" ")} >${quote(log)} 2>&1`;
    const keepLog = `mv -f ${quote(log)} ${quote(`${log}.old`)} 2>/dev/null`;
    return [
      "#!/bin/sh",
      ...Object.entries(env).map(([name, value]) => `export ${name}=${quote(value)}`),
      forever ? `while :; do\n  ${keepLog}\n  ${command}\n  sleep 2\ndone` : `${keepLog}\nexec ${command}`,
      "",
    ].join("\n");
  },
};

// Shell scripts in place of uv, sky and ssh. The "machine" that the last two reach is a folder beside the home.
import { chmodSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { tempWorld } from "../../support/world.ts";

const UV = String.raw`
say() { printf '(mercury-tune, pid=7) MERCURY_TUNE {"event": %s}\r\n' "$1"; }
for last; do :; done
case "$last" in
  merge.py) mkdir merged; exit ;;
  *.gguf) echo weights > "$last"; [ -z "$FAULT" ] || { echo "No space left on device" >&2; exit 1; }; exit ;;
esac
[ -z "$ANTHROPIC_API_KEY" ] || exit 9
say '"held-out", "when": "before", "loss": 3'
[ -d out/checkpoints ] || say '"step", "step": 1, "steps": 2, "loss": 2'
mkdir -p out/checkpoints; echo 1 > out/checkpoints/state
[ "$FAULT" != hang ] || exec sleep 600
[ "$FAULT" != crash ] || { echo "CUDA out of memory" >&2; exit 1; }
say '"step", "step": 2, "steps": 2, "loss": 1'
say '"held-out", "when": "after", "loss": 1.5'
mkdir out/adapter; echo adapter > out/adapter/adapter_model.safetensors; rm -r out/checkpoints`;

const SKY = String.raw`
echo "$*" >> "$HOME/sky.log"
case "$*" in
  *--dryrun*)
    echo ' INFRA             INSTANCE     vCPUs   Mem(GB)   GPUS     COST ($)   CHOSEN'
    printf ' \033[1mAWS (us-east-1)\033[0m   g6e.xlarge   4       32        L40S:1   \033[1m2.00\033[0m    \033[32m   ✔\033[0m\n' ;;
  launch*)
    script=$(node -p 'JSON.parse(fs.readFileSync(process.argv[1])).run' "$2")
    mkdir "$MACHINE" && cp -R upload "$MACHINE/sky_workdir" && cd "$MACHINE/sky_workdir" && sh -c "$script" ;;
  down*) if [ "$FAULT" = down ]; then echo 'Cluster(s) failed. See details above.'; else rm -rf "$MACHINE"; fi ;;
esac`;

const SSH = String.raw`
for last; do :; done
cd "$MACHINE" 2>/dev/null || { echo "ssh: Connection refused" >&2; exit 255; }
HOME=$MACHINE sh -c "$last"`;

const BOOK = { messages: [{ role: "user", content: "Hi" }, { role: "assistant", content: "Hello" }] };

/** A world with a book, whose `PATH` leads to the stand-ins. `FAULT` makes them go wrong. */
export function standInWorld() {
  const world = tempWorld({ "book.jsonl": JSON.stringify(BOOK) });
  const bin = join(world.home, ".local", "bin");
  for (const [name, script] of Object.entries({ uv: UV, sky: SKY, ssh: SSH })) {
    world.write(join(bin, name), `#!/bin/sh${script}\n`);
    chmodSync(join(bin, name), 0o755);
  }
  const machine = join(world.root, "machine");
  Object.assign(world.env, { PATH: bin + delimiter + world.env.PATH, MACHINE: machine, ANTHROPIC_API_KEY: "made-up" });
  return Object.assign(world, {
    machine,
    train: (flags, env) => world.mercury(["tune", "train", "--book", "book.jsonl", ...flags], { env }),
    /** What `sky` was asked, without the task's path and with `C` for the first cluster's name. */
    skyCalls() {
      const log = existsSync(join(world.home, "sky.log")) ? world.read(join(world.home, "sky.log")) : "";
      return log.replaceAll(/mercury-tune-\w+/.exec(log)?.[0], "C").replace(/ \/\S+/g, "").trim().split("\n");
    },
  });
}

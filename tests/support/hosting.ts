// A world for `mercury host`, and a hub for it to download from.
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { listBoxes } from "../../lib/programs/host/boxes.ts";
import { shellQuote } from "../../lib/workspace/shell-quote.ts";
import { ROOT, tempWorld } from "./world.ts";

export const digestOf = (content) => createHash("sha256").update(content).digest("hex");

export const STAND_IN_ENGINE = `exec node ${shellQuote(join(ROOT, "tests/programs/host/stand-in-engine.cjs"))} "$@"`;

/** `programs` are shell scripts that lead PATH. Whatever is still served at the end is stopped. */
export function hostWorld(programs = { "llama-server": STAND_IN_ENGINE }) {
  const world = tempWorld();
  const dispose = world[Symbol.asyncDispose];
  const bin = join(world.root, "bin");
  // Nothing may reach the real hub, or the real service manager.
  Object.assign(world.env, { PATH: `${bin}:${world.env.PATH}`, HF_ENDPOINT: "none" });
  Object.assign(world, {
    bin,
    bank: join(world.home, "mercury-model-bank"),
    host: (...words) => world.mercury(["host", ...words]),
    saved: (name) => JSON.parse(readFileSync(join(world.configHome, name), "utf8")),
    recipes: (recipes) => world.write(join(world.configHome, "recipes.json"), recipes),
    program(name, script) {
      world.write(join(bin, name), `#!/bin/sh\n${script}\n`);
      chmodSync(join(bin, name), 0o755);
    },
    /** Puts a model in a folder as someone would by hand. */
    stock(folder, content, file = `${basename(folder)}.gguf`) {
      world.write(join(folder, file), content);
      world.write(join(folder, "SHA256SUMS"), `${digestOf(content)}  ${file}\n`);
    },
    async [Symbol.asyncDispose]() {
      for (const { name, serving } of listBoxes(world.place())) {
        if (serving && !["stopped", "uninstalled"].includes(serving.state)) await world.host("stop", name);
      }
      await dispose();
    },
  });
  for (const [name, script] of Object.entries({ systemctl: "exit 1", launchctl: "exit 1", ...programs })) {
    world.program(name, script);
  }
  return world;
}

/**
 * Serves `files` (name to content) as Hugging Face does, under any repository. `hub.claims` overrides the digest or
 * size that it states, and `hub.stallAt` holds a transfer at that byte.
 */
export async function mockHub(files) {
  const hub = { claims: {}, stallAt: undefined, ranges: [] };
  const server = createServer(({ url, headers }, response) => {
    const [, stored, file] = /^(?:(\/store)|.*\/resolve\/main)\/(.*)$/.exec(decodeURIComponent(url)) ?? [];
    if (!(file in files)) return response.writeHead(404).end();
    const content = Buffer.from(files[file]);
    if (!stored) {
      const { sha256 = digestOf(content), size = content.length } = hub.claims;
      const location = `${hub.url}/store/${encodeURI(file)}`;
      return response.writeHead(302, { location, "x-linked-etag": `"${sha256}"`, "x-linked-size": size }).end();
    }
    const start = Number(/\d+/.exec(headers.range ?? "0")[0]);
    hub.ranges.push(start);
    const range = start > 0 && { "content-range": `bytes ${start}-${content.length - 1}/${content.length}` };
    response.writeHead(range ? 206 : 200, { "content-length": content.length - start, ...range });
    if (hub.stallAt === undefined) response.end(content.subarray(start));
    else response.write(content.subarray(start, hub.stallAt));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return Object.assign(hub, {
    url: `http://127.0.0.1:${server.address().port}`,
    [Symbol.asyncDispose]: () => (server.closeAllConnections(), once(server.close(), "close")),
  });
}

/** For what another process does without telling us. */
export async function eventually(isSo) {
  while (!await isSo()) await new Promise((resolve) => setTimeout(resolve, 25));
}

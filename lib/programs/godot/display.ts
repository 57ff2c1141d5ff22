// Somewhere for the engine to open its window.
import { Buffer } from "node:buffer";
import { dirname, join } from "node:path";
import { MercuryError } from "../../protocol/errors.ts";
import { findProgram } from "../../workspace/find-program.ts";
import type { Env, Place } from "../../workspace/place.ts";
import { startProcess } from "../../workspace/processes.ts";
import { writeFileSafely } from "../../workspace/write-file.ts";

const hasScreen = ({ platform, env }: Place) => platform !== "linux" || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);

/** Does `work` with the variables that reach a screen: the user's own, or else a virtual one for just that long. */
export async function withDisplay<T>(place: Place, scratch: string, work: (env: Env) => Promise<T>): Promise<T> {
  if (hasScreen(place)) return work({});
  const program = findProgram("Xvfb", place);
  if (!program) throw new MercuryError("Cannot open a window: there is no display; set DISPLAY, or install Xvfb");
  const authority = join(scratch, "Xauthority");
  writeFileSafely(authority, newAuthority(), { mode: 0o600 });

  let announce = (_number: string) => {};
  const announced = new Promise<string>((resolve) => (announce = resolve));
  const flags = ["-displayfd", "1", "-auth", authority, "-nolisten", "tcp", "-screen", "0", "3840x2160x24"];
  const onStdout = (chunk: Uint8Array) => announce(Buffer.from(chunk).toString().trim());
  const server = await startProcess([program, ...flags], { cwd: dirname(authority), env: place.env, onStdout });
  try {
    const number = await Promise.race([announced, server.exited]);
    if (typeof number !== "string") {
      throw new MercuryError(`Cannot open a window: Xvfb exited ${number.code}; set DISPLAY`);
    }
    return await work({ DISPLAY: `:${number}`, XAUTHORITY: authority });
  } finally {
    await server.end();
  }
}

/** An X authority file with one random cookie, for any address and display number. It keeps other users out. */
function newAuthority(): Buffer {
  const anyFamily = Buffer.from([0xff, 0xff]);
  const fields = [[], [], Buffer.from("MIT-MAGIC-COOKIE-1"), crypto.getRandomValues(new Uint8Array(16))];
  return Buffer.concat([anyFamily, ...fields.map((field) => Buffer.from([0, field.length, ...field]))]);
}

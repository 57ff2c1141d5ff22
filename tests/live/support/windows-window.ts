// A window on the daemon, for Bun to run on Windows: only a program there can reach the daemon's named pipe.
// It takes Mercury's path, has one turn in a hosted session, and prints the outcome and the daemon's status.
import { execFileSync } from "node:child_process";
import process from "node:process";
import { connectDaemon } from "../../../lib/client/daemon.ts";
import { placeOf } from "../../../lib/workspace/place.ts";

const mercury = process.argv[2];
const window = await connectDaemon(placeOf(process.cwd(), process.env, "win32"), { command: [mercury] });
const session = await window.open({});
await session.attach();
const { answer } = await session.prompt("Hello");
const status = JSON.parse(execFileSync(mercury, ["daemon", "status", "--json"], { encoding: "utf8" }));
const stopped = execFileSync(mercury, ["daemon", "stop"], { encoding: "utf8" });
console.log(JSON.stringify({ answer, status, stopped }));
process.exit();

import { connect, createServer } from "node:net";
import { codeOf } from "../../protocol/errors.ts";

/** Below the ports that systems hand to outgoing connections, so that ours is still free after a reboot. */
const PORTS = { first: 21_000, count: 9_000 };

export const anyPort = () => PORTS.first + Math.floor(Math.random() * PORTS.count);

/** Whether something listens on a loopback port of this computer. */
export function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1", () => {
      socket.destroy();
      resolve(true);
    });
    socket.on("error", () => resolve(false));
  });
}

/** The wanted port if it is free, since open sessions know it, and otherwise another. */
export async function freePort(wanted = anyPort()): Promise<number> {
  const isFree = await new Promise((resolve, reject) => {
    const server = createServer().listen(wanted, "127.0.0.1", () => server.close(() => resolve(true)));
    server.on("error", (error) => (/EADDRINUSE|EACCES/.test(codeOf(error) ?? "") ? resolve(false) : reject(error)));
  });
  return isFree ? wanted : freePort();
}

import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { connect as connectSecurely } from "node:tls";

/** Connects to the first of the addresses that answers. */
export async function connectTo([host, ...others]: string[], port: number): Promise<Socket> {
  const socket = connect({ host, port, noDelay: true });
  try {
    await once(socket, "connect");
    return socket;
  } catch (error) {
    if (others.length === 0) throw error;
    return await connectTo(others, port);
  }
}

/** Has the user's own proxy open a tunnel to `host:port`. */
export async function tunnelTo(target: string, proxy: URL): Promise<Socket> {
  const host = proxy.hostname.replace(/^\[|\]$/g, "");
  const socket = proxy.protocol === "https:"
    ? connectSecurely({ host, port: Number(proxy.port || 443) })
    : connect({ host, port: Number(proxy.port || 80) });
  const login = proxy.username && btoa(decodeURIComponent(`${proxy.username}:${proxy.password}`));
  const headers = [`Host: ${target}`, ...login ? [`Proxy-Authorization: Basic ${login}`] : []];
  socket.write([`CONNECT ${target} HTTP/1.1`, ...headers, "", ""].join("\r\n"));
  let answer = "";
  while (!answer.includes("\r\n\r\n")) answer += (await once(socket, "data"))[0];
  if (/^HTTP\S+ 2/.test(answer)) return socket;
  socket.destroy();
  throw new Error(`the proxy answered ${answer.split("\r")[0]}`);
}

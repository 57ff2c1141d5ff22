// Every connection of every page passes here, a worker's and a WebSocket too, and goes to the very address that was judged.
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import type { Duplex } from "node:stream";

// The messages of SOCKS 5 (RFC 1928). A browser waits for each answer, and always gives the host as a name.
const NO_PASSWORD = Buffer.from([5, 0]);
const CONNECT_TO_NAME = Buffer.from([5, 1, 0, 3]);
const reply = (code: number) => Buffer.from([5, code, 0, 1, 0, 0, 0, 0, 0, 0]);
const [CONNECTED, FAILED] = [reply(0), reply(1)];

type Connect = (host: string, port: number) => Promise<Duplex>;

async function serve(client: Socket, connect: Connect): Promise<void> {
  await once(client, "data");
  client.write(NO_PASSWORD);
  const [request] = await once(client, "data") as [Buffer];
  if (!request.subarray(0, 4).equals(CONNECT_TO_NAME)) throw new Error("Not a browser's request");
  const hostEnd = 5 + request[4]!;
  const server = await connect(request.toString("latin1", 5, hostEnd), request.readUInt16BE(hostEnd));
  if (client.destroyed) return void server.destroy();
  server.on("error", () => client.destroy());
  client.on("close", () => server.destroy()).write(CONNECTED);
  client.pipe(server).pipe(client);
}

export async function openSocksProxy(connect: Connect): Promise<{ url: string; close(): void }> {
  const server = createServer({ noDelay: true }, (client) => {
    client.on("error", () => {});
    serve(client, connect).catch(() => client.end(FAILED));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `socks5://127.0.0.1:${(server.address() as AddressInfo).port}`, close: () => void server.close() };
}

import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { pipeline } from "node:stream";
import { onTestFinished } from "vitest";
import type { Zfeed } from "./zfeed";

/** Opens a network link to the server that the current test can cut. */
export async function openLink(zfeed: Zfeed) {
  const { hostname, port } = new URL(zfeed.origin);
  const sockets = new Set<Socket>();
  let isCut = false;

  const server = createServer((socket) => {
    if (isCut) return socket.resetAndDestroy();
    sockets.add(socket);
    pipeline(socket, connect(Number(port), hostname), socket, () => sockets.delete(socket));
  });
  await once(server.listen(0, hostname), "listening");
  onTestFinished(() => void server.close());

  return {
    url: `http://${hostname}:${(server.address() as AddressInfo).port}/graphql`,
    async cutDuring(action: () => Promise<unknown>) {
      isCut = true;
      for (const socket of sockets) socket.destroy();
      await action();
      isCut = false;
    },
  };
}

// A proxy on loopback that holds back each request to a server.
import { once } from "node:events";
import { connect, createServer } from "node:net";

/** All that a client sends is `ms` late, so a request is too, however many pieces it comes in. */
export async function delayRequests(url, ms) {
  const server = createServer({ noDelay: true }, (client) => {
    const target = connect({ host: "127.0.0.1", port: Number(new URL(url).port), noDelay: true });
    client.on("data", (bytes) => setTimeout(() => target.write(bytes), ms));
    target.pipe(client);
    client.on("close", () => target.destroy()).on("error", () => {});
    target.on("error", () => client.destroy());
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** A small HTTP API of notes, on another origin than the page's. It wants `token` as a bearer token. */
export async function serveNotes(token: string) {
  const notes = new Map<string, object>();
  /** The requests that changed something, such as `PUT n1`. */
  const changes: string[] = [];
  let made = 0;
  let lost: "answer" | "body" | undefined;

  const server = createServer(async (request, response) => {
    const reply = (status: number, body: object = {}) => response.writeHead(status).end(JSON.stringify(body));
    for (const name of ["Origin", "Methods"]) response.setHeader(`Access-Control-Allow-${name}`, "*");
    response.setHeader("Access-Control-Allow-Headers", "authorization");
    // A browser sends a request again by itself if a connection that it has reused closes with no answer.
    response.setHeader("Connection", "close");
    if (request.method === "OPTIONS") return reply(200);
    if (request.headers.authorization !== `Bearer ${token}`) return reply(401);

    const id = request.method === "POST" ? `n${++made}` : (request.url?.split("/")[2] ?? "");
    if (request.method !== "POST" && !notes.has(id)) return reply(404);
    if (request.method !== "GET") changes.push(`${request.method} ${id}`);
    if (request.method === "DELETE") notes.delete(id);
    else if (request.method !== "GET") notes.set(id, JSON.parse(await text(request)));
    if (lost === "answer") return request.socket.end();
    if (lost === "body")
      return response.writeHead(200, { "Content-Length": 99 }).write("{", () => request.socket.end());
    return reply(200, { id, note: notes.get(id) });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as { port: number }).port}/notes`,
    notes,
    changes,
    /** From now on a request takes effect, and then its connection closes before this part is whole. */
    lose(part: typeof lost) {
      lost = part;
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

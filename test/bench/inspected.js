// Loaded into the gateway's process, so that the benchmark can ask its inspector and learn its CPU time.
import { Session } from "node:inspector/promises";

const session = new Session();
session.connect();
process.on("message", async (method) =>
  process.send(method === "cpu" ? process.cpuUsage() : await session.post(method)),
);
process.channel.unref();

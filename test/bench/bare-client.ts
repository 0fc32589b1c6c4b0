// A process that sends a plugin the requests of a recorded run, as the bytes that they were, and reads no answer.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Limiter } from "../../src/engine/scheduling/limiter.ts";
import { cached } from "../../src/model/cached.ts";
import { grpc } from "../conformance/recorder/grpc.ts";
import { PARALLEL, treeSource } from "./workloads.ts";

const asIs = (bytes) => bytes;
/** A plugin need not know Handshake. */
const isFailure = (error) => error && error.code !== grpc.status.UNIMPLEMENTED;

/** The resources whose calls must be over before those of resource `i` begin. */
function before(phase, i) {
  if (phase === "refresh") return [];
  return phase === "destroy" ? [1, 2, 3, 4].map((child) => 4 * i + child) : [treeSource(i)];
}

async function repeat({ plugin, phase, calls }) {
  const byResource = new Map();
  for (const call of calls) cached(byResource, Number(/::r(\d+)$/.exec(call.urn)?.[1] ?? -1), () => []).push(call);

  const start = performance.now();
  const child = spawn(plugin);
  const [port] = await once(child.stdout, "data");
  const client = new grpc.Client(`127.0.0.1:${Number(String(port))}`, grpc.credentials.createInsecure());
  // As in the engine, questions and changes each have slots of their own.
  const [questions, changes] = [new Limiter(PARALLEL), new Limiter(PARALLEL)];
  const send = ({ path, bytes }) =>
    new Promise((resolve, reject) =>
      client.makeUnaryRequest(path, asIs, asIs, bytes, (error) => (isFailure(error) ? reject(error) : resolve())),
    );
  async function sendAll(i) {
    for (const call of byResource.get(i) ?? [])
      await (/Check|Diff/.test(call.path) ? questions : changes).run(() => send(call));
  }
  const done = new Map();
  const finish = (i) =>
    byResource.has(i) && cached(done, i, () => Promise.all(before(phase, i).map(finish)).then(() => sendAll(i)));

  try {
    await sendAll(-1);
    byResource.delete(-1);
    await Promise.all([...byResource.keys()].map(finish));
  } finally {
    client.close();
    child.kill();
  }
  await once(child, "exit");
  return { ms: performance.now() - start };
}

process.on("message", async (run) => process.send(await repeat(run).catch(({ message }) => ({ error: message }))));

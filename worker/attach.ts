// Connects the page to a worker once it is ready, and notices when it dies.
import { StackstepError } from "../src/model/errors.ts";
import { connectPeer } from "./calls/peer.ts";
import { type Greeting, greet, type MessageTarget, onGreeting, PROTOCOL } from "./greeting.ts";

const START_TIMEOUT_MS = 60_000;

function ready(worker: MessageTarget): Promise<Greeting & { stackstep: "ready" }> {
  let timer: ReturnType<typeof setTimeout>;
  return new Promise<Greeting & { stackstep: "ready" }>((resolve, reject) => {
    const fail = (why: string) => reject(new StackstepError("worker-failed", `The engine's worker ${why}`));
    timer = setTimeout(
      fail,
      START_TIMEOUT_MS,
      "did not answer in a minute. A worker of your own must call serveEngine",
    );
    worker.addEventListener("error", (event) => {
      const hint = "check that its script is served, and that the Content-Security-Policy allows it";
      fail(`did not start: ${(event as ErrorEvent).message || hint}`);
    });
    onGreeting(worker, (greeting) => {
      if (greeting.stackstep !== "ready") return;
      if (greeting.protocol === PROTOCOL) resolve(greeting);
      else fail("is from another release of Stackstep than the page");
    });
    greet(worker, { stackstep: "hello" });
  }).finally(() => clearTimeout(timer));
}

export async function attach(worker: MessageTarget) {
  const { lock } = await ready(worker).catch((error) => {
    worker.terminate?.();
    throw error;
  });
  const { port1, port2 } = new MessageChannel();
  const peer = connectPeer(port1);
  greet(worker, { stackstep: "connect" }, port2);

  // Browsers have no event for a worker's death, but they do free its locks.
  const died = () => peer.close(new StackstepError("worker-failed", "The engine's worker died. Open the engine again"));
  const gone = lock && navigator.locks.request(lock, died);
  port1.addEventListener("close", died);

  return {
    peer,
    /** Ends the worker, and resolves once the browser has freed its locks. */
    async end() {
      peer.close(new StackstepError("closed", "The engine is closed"));
      worker.terminate?.();
      if (worker.terminate) await gone;
    },
  };
}

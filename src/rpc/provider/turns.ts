// Shares one provider's server between several configurations.
import type { Send } from "../wire.ts";

/**
 * A URL is one provider with one configuration, and a stack may hold several, such as one for each region. This gives
 * each instance its own `Send`: before a call goes out under other settings than the server's, running calls finish
 * and the server is configured again.
 */
export function takeTurns(send: Send): () => Send {
  let inForce: string | undefined;
  let running = 0;
  let drained: (() => void) | undefined;
  let queue: Promise<unknown> = Promise.resolve();

  function inOrder<T>(task: () => Promise<T>): Promise<T> {
    const result = queue.then(task);
    queue = result.catch(() => {});
    return result;
  }

  async function switchTo<T>(settings: string, configure: () => Promise<T>): Promise<T> {
    if (running > 0) await new Promise<void>((resolve) => (drained = resolve));
    inForce = undefined;
    const answer = await configure();
    inForce = settings;
    return answer;
  }

  return () => {
    let mine: { readonly settings: string; readonly configure: () => Promise<unknown> } | undefined;
    return async (method, request, traits) => {
      const call = () => send(method, request, traits);
      if (method.name === "Configure") {
        const settings = JSON.stringify((request as { args?: unknown }).args);
        mine = { settings, configure: call };
        return inOrder(() => switchTo(settings, call));
      }
      if (!mine || method.name === "Cancel") return call();
      const { settings, configure } = mine;
      await inOrder(async () => {
        if (inForce !== settings) await switchTo(settings, configure);
        running++;
      });
      try {
        return await call();
      } finally {
        if (--running === 0) drained?.();
      }
    };
  };
}

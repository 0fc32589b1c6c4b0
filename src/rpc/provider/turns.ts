// Shares one provider's server between several configurations: of one stack, of several, and of other tabs.
import { contentHash } from "../../model/assets.ts";
import { cached } from "../../model/cached.ts";
import type { Send } from "../wire.ts";

type Call<T> = () => Promise<T>;

/** Resolves once the lock is held, to the function that frees it. With no Web Locks there are no other tabs. */
function hold(name: string, options: LockOptions = {}, onStolen?: () => void): Promise<() => void> {
  const locks = globalThis.navigator?.locks;
  if (!locks) return Promise.resolve(() => {});
  return new Promise((granted, refused) => {
    const held = () => new Promise<void>((free) => granted(free));
    locks.request(name, options, held).catch((error) => {
      onStolen?.();
      refused(error);
    });
  });
}

/** Our own server names a configuration in this header, and a client that has seen it sends it back. */
export const SETTINGS_HEADER = "stackstep-settings";

export const settingsDigest = (configure: object, salt = ""): Promise<string> =>
  contentHash(new TextEncoder().encode(salt + JSON.stringify((configure as { args?: unknown }).args)));

export function serverTurns(server: string) {
  /** A digest of the server's settings, as they may hold secrets. */
  let inForce: string | undefined;
  let running = 0;
  let drained: (() => void) | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let freeServer: (() => void) | undefined;
  let configuredLast = false;

  function inOrder<T>(task: Call<T>): Promise<T> {
    const result = queue.then(task);
    queue = result.catch(() => {});
    return result;
  }

  /** This page or worker has the server to itself for as long as it has a call running. */
  async function enter(): Promise<void> {
    if (running === 0) freeServer = await hold(`stackstep calls to ${server}`);
    running++;
  }

  function leave(): void {
    if (--running > 0) return;
    freeServer?.();
    drained?.();
  }

  async function switchTo<T>(settings: string, configure: Call<T>): Promise<T> {
    inForce = undefined;
    // Whoever configured the server last holds this lock, and learns by losing it that its settings are gone.
    if (!configuredLast) {
      await hold(`stackstep settings of ${server}`, { steal: true }, () => {
        configuredLast = false;
        inForce = undefined;
      });
      configuredLast = true;
    }
    const answer = await configure();
    inForce = settings;
    return answer;
  }

  /** Makes `call` under those settings. With no `call`, they are sent even if they are in force. */
  return async function under<T>(digest: Promise<string>, configure: Call<unknown>, call?: Call<T>): Promise<T> {
    let configured: unknown;
    await inOrder(async () => {
      const settings = await digest;
      if (inForce !== settings && running > 0) await new Promise<void>((resolve) => (drained = resolve));
      await enter();
      try {
        if (inForce !== settings || !call) configured = await switchTo(settings, configure);
      } catch (error) {
        leave();
        throw error;
      }
    });
    try {
      return call ? await call() : (configured as T);
    } finally {
      leave();
    }
  };
}

const servers = new Map<string, ReturnType<typeof serverTurns>>();

/**
 * A URL is one provider with one configuration, and several may need it, such as one for each region. This gives one
 * instance its `Send`: before a call goes out under other settings than the server's, running calls finish and the
 * server is configured again.
 */
export function takeTurns(server: string, send: Send): Send {
  const under = cached(servers, server, () => serverTurns(server));
  let mine: { readonly digest: Promise<string>; readonly configure: Call<unknown> } | undefined;
  return (method, request, traits) => {
    const call = () => send(method, request, traits);
    if (method.name === "Configure") {
      mine = { digest: settingsDigest(request), configure: call };
      return under(mine.digest, call);
    }
    return mine ? under(mine.digest, mine.configure, call) : call();
  };
}

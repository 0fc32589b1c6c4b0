// How a page and a worker find each other, whichever starts first. Other messages between them are left alone.

/** Changes whenever what crosses between them does. */
export const PROTOCOL = 3;

export type Greeting =
  /** From the page: asks for "ready" again, in case it was sent before the page listened. */
  | { readonly stackstep: "hello" }
  /** From the worker, which holds the Web Lock `lock` for as long as it lives. */
  | { readonly stackstep: "ready"; readonly protocol: number; readonly lock: string | undefined }
  /** From the page, with the port for their calls. */
  | { readonly stackstep: "connect" };

/** A `Worker`, a worker's global scope, or a started `MessagePort`. */
export interface MessageTarget {
  postMessage(message: unknown, transfer: Transferable[]): void;
  addEventListener(type: string, listener: (event: Event) => void): void;
  terminate?(): void;
}

export const greet = (target: MessageTarget, greeting: Greeting, ...ports: MessagePort[]): void =>
  target.postMessage(greeting, ports);

export function onGreeting(target: MessageTarget, handle: (greeting: Greeting, port?: MessagePort) => void): void {
  target.addEventListener("message", (event) => {
    const { data, ports } = event as MessageEvent;
    if (data?.stackstep) handle(data, ports[0]);
  });
}

let port: MessagePort | undefined;
const waiting: (() => void)[] = [];

/** Resolves once the work that is ready now has run. Unlike a timer, it is never delayed or throttled. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    // An open port would keep a Node process alive.
    if (typeof setImmediate === "function") return void setImmediate(resolve);
    if (!port) {
      const channel = new MessageChannel();
      channel.port1.onmessage = () => waiting.shift()?.();
      port = channel.port2;
    }
    waiting.push(resolve);
    port.postMessage(0);
  });
}

// Ctrl-C and other signals, for a process that must stop gently.
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** npm and other wrappers pass a Ctrl-C on, so one key press can arrive several times. */
const ECHO_MS = 1000;

/** The first signal calls `stop`, and a later one exits at once. Returns the function that stops listening. */
export function onInterrupt(stop: () => void): () => void {
  let first: number | undefined;
  const listener = () => {
    if (first === undefined) {
      first = Date.now();
      stop();
    } else if (Date.now() - first > ECHO_MS) process.exit(130);
  };
  for (const signal of SIGNALS) process.on(signal, listener);
  return () => {
    for (const signal of SIGNALS) process.off(signal, listener);
  };
}

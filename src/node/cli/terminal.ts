// All that a command takes from its process, so that tests can run commands in theirs.
export interface Terminal {
  /** Results. Nothing is added to the text. */
  out(text: string): void;
  /** Notices, progress and errors. */
  err(text: string): void;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly color: boolean;
  /** Whether `err` is a screen, on which lines can be redrawn. */
  readonly live?: boolean;
  /** Runs `work` with a signal that Ctrl-C aborts. A second Ctrl-C exits at once. */
  interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T>;
}

/** Controls, line breaks, and the marks that reorder a line. A tab only moves along its line. */
const STEERING = /[^\P{Cc}\t]|[\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

const hex = (char: string, digits: number) => char.charCodeAt(0).toString(16).padStart(digits, "0");

/** Names and messages come from users and providers, and must neither steer the terminal nor start a line. */
export const printable = (text: string): string =>
  text.replace(STEERING, (char) => (char === "\n" ? "\\n" : char < " " ? `\\x${hex(char, 2)}` : `\\u${hex(char, 4)}`));

/** A message may have several lines. Those after its first are marked, so that none can pass for one of ours. */
export function say(terminal: Terminal, message: string): void {
  terminal.err(`${message.trimEnd().split(/\r?\n/).map(printable).join("\n  | ")}\n`);
}
export const warn = (terminal: Terminal, message: string): void => say(terminal, `warning: ${message}`);

/** Each item is one line, whatever it holds. */
export const print = (terminal: Terminal, lines: readonly string[]): void =>
  terminal.out(lines.map((line) => `${printable(line)}\n`).join(""));

/** The same JSON, with escapes for the steering characters that `JSON.stringify` leaves as they are. */
export const printJson = (terminal: Terminal, json: string): void =>
  terminal.out(`${json.trimEnd().replace(STEERING, (char) => (char < " " ? char : `\\u${hex(char, 4)}`))}\n`);

export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** npm and other wrappers pass a Ctrl-C on, so one key press can arrive several times. */
const ECHO_MS = 1000;

async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let first: number | undefined;
  const listener = () => {
    first ??= Date.now();
    if (Date.now() - first > ECHO_MS) process.exit(130);
    controller.abort();
  };
  for (const signal of SIGNALS) process.on(signal, listener);
  try {
    return await work(controller.signal);
  } finally {
    for (const signal of SIGNALS) process.off(signal, listener);
  }
}

export function processTerminal(): Terminal {
  const { stdout, stderr, env } = process;
  // A reader that leaves early, such as `head`, must not end a deployment midway.
  for (const stream of [stdout, stderr]) {
    stream.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE") process.once("exit", () => (process.exitCode ||= 1));
    });
  }
  process.once("exit", () => stderr.uncork());
  return {
    out(text) {
      stderr.uncork();
      stdout.write(text);
    },
    err(text) {
      // A run has two lines for each resource, and those of one moment share a system call.
      if (!stderr.writableCorked) {
        stderr.cork();
        process.nextTick(() => stderr.uncork());
      }
      stderr.write(text);
    },
    env,
    color: stdout.isTTY === true && stdout.hasColors(),
    live: stderr.isTTY === true && env.TERM !== "dumb",
    interruptible,
  };
}

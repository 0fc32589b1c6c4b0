// Calls in both directions over a message port. Comlink makes each call; this adds what may be in one. A function or a
// signal in an argument can be used by the other side until the call ends; one in a result, until that side drops it.
import { type Endpoint, expose, wrap } from "comlink";
import { StackstepError } from "../../src/model/errors.ts";
import { createHandles } from "../../src/rpc/calls/handles.ts";
import { openChannel, type Timing } from "./channel.ts";
import { copy, joiner, type Shared, split } from "./parts.ts";

type Callable = (...args: unknown[]) => unknown;
/** Comlink would keep neither the class nor the fields of an error that is thrown. */
type Outcome = { readonly value: unknown } | { readonly error: unknown };

type Message =
  | readonly [kind: "call" | "answer", fromComlink: object]
  | readonly [kind: "notify", handle: number, args: unknown[]]
  | readonly [kind: "abort" | "release-signal" | "release-function", handle: number, reason?: unknown];

interface Reference {
  readonly handle: number;
  readonly kind: "function" | "batched" | "listener" | "signal" | "aborted";
  readonly lasts: boolean;
}

const kinds = new WeakMap<object, Reference["kind"]>();
const lastingArguments = new WeakSet<object>();

/** For a function that is called often. Its calls travel in batches, and a listener's are never answered. */
export function frequent<A extends unknown[], R>(kind: "batched" | "listener", original: (...args: A) => R) {
  const marked = (...args: A) => original(...args);
  kinds.set(marked, kind);
  return marked;
}

/** An argument whose functions outlive the call. */
export function lasting<T extends object>(argument: T): T {
  lastingArguments.add(argument);
  return argument;
}

/** Arguments and results are taken as they are at this moment, whatever their size. */
export const taken = <T>(value: T): T =>
  copy(value, (method, holder) => {
    const bound = method.bind(holder);
    kinds.set(bound, kinds.get(method) ?? "function");
    return bound;
  });

const ROOT = 0;

/** Shows an error as uncaught without unwinding the caller. */
const report = (error: unknown) => (globalThis.reportError ?? console.error)(error);

/** The other side reaches `root`, and what is passed to it, and nothing else. It need not be trusted. */
export function connectPeer(port: MessagePort, root?: (...args: never[]) => unknown) {
  const functions = createHandles<Callable>("cancelled", "The operation that this call belongs to has ended");
  functions.add((...args) => root?.(...(args as never[])));
  const controllers = new Map<number, AbortController>();
  const waiting = new Set<(error: unknown) => void>();
  const dropped = new FinalizationRegistry((handle: number) => send(["release-function", handle], "later"));
  let lastSignal = 0;
  let failure: StackstepError | undefined;

  const post = openChannel(port, joiner(follow, receive), (cause) =>
    close(new StackstepError("internal", "A message between the two sides could not be read", { cause })),
  );

  /** `cleanUps` collects what ends the message's references. Without it they last. */
  function send(message: Message, timing: Timing, onError = report, cleanUps?: (() => void)[]): void {
    const refer = (shared: Shared) => referenceTo(shared, cleanUps);
    try {
      if (!failure) post(split(message, refer), timing);
    } catch (error) {
      onError(error);
    }
  }

  function referenceTo(shared: Shared, cleanUps?: (() => void)[]): Reference {
    if (typeof shared === "function") {
      const handle = functions.add(shared as Callable);
      cleanUps?.push(() => functions.remove(handle));
      return { handle, kind: kinds.get(shared) ?? "function", lasts: !cleanUps };
    }
    const handle = ++lastSignal;
    const abort = () => send(["abort", handle, shared.reason], "now", () => send(["abort", handle], "now"));
    shared.addEventListener("abort", abort);
    cleanUps?.push(() => shared.removeEventListener("abort", abort));
    cleanUps?.push(() => send(["release-signal", handle], "later"));
    return { handle, kind: shared.aborted ? "aborted" : "signal", lasts: !cleanUps };
  }

  function follow({ handle, kind, lasts }: Reference): Shared {
    if (kind === "aborted") return AbortSignal.abort();
    if (kind === "signal") {
      const controller = new AbortController();
      controllers.set(handle, controller);
      return controller.signal;
    }
    const timing = kind === "batched" ? "soon" : "now";
    const remote = (...args: unknown[]) =>
      kind === "listener" ? send(["notify", handle, args], "later") : call(handle, args, timing);
    if (lasts) dropped.register(remote, handle);
    return remote;
  }

  const comlinkListeners = new Map<"call" | "answer", (event: { data: object }) => void>();
  const endpoint = (hears: "call" | "answer", postMessage: (message: object) => void): Endpoint => ({
    postMessage,
    addEventListener: (_type, listener) => comlinkListeners.set(hears, listener as never),
    removeEventListener: () => {},
  });

  /** Set for each call, which comlink posts before it returns. */
  let sendCall: (message: object) => void;
  const callOtherSide = wrap<typeof answer>(endpoint("answer", (message) => sendCall(message)));

  async function call(handle: number, args: unknown[], timing: Timing): Promise<unknown> {
    if (failure) throw failure;
    const cleanUps: (() => void)[] = [];
    const lasts = args.some((argument) => lastingArguments.has(argument as object));
    const outcome = await new Promise<Outcome>((resolve, reject) => {
      waiting.add(reject);
      cleanUps.push(() => waiting.delete(reject));
      sendCall = (message) => send(["call", message], timing, reject, lasts ? undefined : cleanUps);
      callOtherSide(handle, taken(args)).then(resolve, reject);
    }).finally(() => {
      for (const cleanUp of cleanUps) cleanUp();
    });
    if ("error" in outcome) throw outcome.error;
    return outcome.value;
  }

  async function answer(handle: number, args: unknown[]): Promise<Outcome> {
    try {
      const result = functions.get(handle)(...args);
      const isLater = typeof (result as PromiseLike<unknown> | undefined)?.then === "function";
      return { value: taken(isLater ? await result : result) };
    } catch (error) {
      return { error };
    }
  }

  const sendAnswer = (message: object) =>
    send(["answer", message], "soon", (error) => send(["answer", { ...message, value: { error } }], "soon"));
  expose(answer, endpoint("call", sendAnswer));

  function receive([kind, subject, detail]: Message): void {
    if (failure) return;
    // Left to itself, comlink gets, sets and constructs along any path that a message names, as far as `Function`.
    if (kind === "call") comlinkListeners.get(kind)?.({ data: { ...subject, type: "APPLY", path: [] } });
    else if (kind === "answer") comlinkListeners.get(kind)?.({ data: subject });
    else if (kind === "notify") (async () => functions.find(subject)?.(...detail))().catch(report);
    else if (kind === "abort") controllers.get(subject)?.abort(detail);
    else if (kind === "release-signal") controllers.delete(subject);
    else if (kind === "release-function") functions.remove(subject);
  }

  /** Rejects all waiting and later calls with the error. */
  function close(error: StackstepError): void {
    failure ??= error;
    port.close();
    functions.clear();
    for (const reject of waiting) reject(failure);
    for (const controller of controllers.values()) controller.abort(failure);
    controllers.clear();
  }

  return { callRoot: (...args: unknown[]) => call(ROOT, args, "now"), close };
}

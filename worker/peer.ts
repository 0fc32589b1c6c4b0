// Calls in both directions over one line. Functions and abort signals in an argument are lent to the other side until
// the call ends; those in a result, until the other side lets go of them.
import { StackstepError } from "../src/model/errors.ts";
import { openLine } from "./line.ts";
import { assembler, type Live, tokenize } from "./tokens.ts";

type Callable = (...args: unknown[]) => unknown;

type Message =
  /** A `call` of 0 wants no answer. */
  | readonly [kind: "call", call: number, target: number, args: unknown[]]
  | readonly [kind: "resolve" | "reject", call: number, value: unknown]
  | readonly [kind: "abort", signal: number, reason: unknown]
  | readonly [kind: "release", target: number];

interface Loan {
  readonly id: number;
  readonly kind: "function" | "listener" | "signal" | "aborted";
  readonly lasting: boolean;
}

const listeners = new WeakSet<object>();
const lastingArguments = new WeakSet<object>();

/** A function whose calls are batched and never answered. */
export function listener<T>(listen: (value: T) => void): (value: T) => void {
  const marked = (value: T) => listen(value);
  listeners.add(marked);
  return marked;
}

/** An argument whose functions outlive the call. */
export function lasting<T extends object>(argument: T): T {
  lastingArguments.add(argument);
  return argument;
}

export interface Peer {
  /** Calls the other side's `root`. */
  callRoot(...args: unknown[]): Promise<unknown>;
  /** Rejects all waiting and later calls with the error. */
  close(error: StackstepError): void;
}

const ROOT = 0;

/** Shows an error as uncaught without unwinding the caller. */
const report = (error: unknown) => (globalThis.reportError ?? console.error)(error);

export function connectPeer(port: MessagePort, root?: (...args: never[]) => unknown): Peer {
  const lent = new Map([[ROOT, root as Callable | undefined]]);
  const awaited = new Map<number, Record<"resolve" | "reject", (value: unknown) => void>>();
  const controllers = new Map<number, AbortController>();
  const finalizer = new FinalizationRegistry((id: number) => send(["release", id], false, report));
  let arrivingSignals: number[] = [];
  let lastId = ROOT;
  let failure: StackstepError | undefined;

  /** With no `scope` to collect the ways of ending them, loans last. */
  function send(message: Message, urgent: boolean, onError: (error: unknown) => void, scope?: (() => void)[]): void {
    line.send({ tokens: tokenize(message, (live, holder) => lend(live, holder, scope), line.framed), onError }, urgent);
  }

  function lend(live: Live, holder: unknown, scope?: (() => void)[]): Loan {
    const id = ++lastId;
    if (typeof live === "function") {
      lent.set(id, (live as Callable).bind(holder));
      scope?.push(() => lent.delete(id));
      return { id, kind: listeners.has(live) ? "listener" : "function", lasting: !scope };
    }
    const abort = () => send(["abort", id, live.reason], true, () => send(["abort", id, undefined], true, report));
    live.addEventListener("abort", abort);
    scope?.push(() => live.removeEventListener("abort", abort));
    return { id, kind: live.aborted ? "aborted" : "signal", lasting: !scope };
  }

  function borrow({ id, kind, lasting }: Loan): Live {
    if (kind === "aborted") return AbortSignal.abort();
    if (kind === "signal") {
      const controller = new AbortController();
      controllers.set(id, controller);
      arrivingSignals.push(id);
      return controller.signal;
    }
    const stub = (...args: unknown[]) =>
      kind === "listener" ? send(["call", 0, id, args], false, report) : call(id, args);
    if (lasting) finalizer.register(stub, id);
    return stub;
  }

  function call(target: number, args: unknown[]): Promise<unknown> {
    const id = ++lastId;
    const scope: (() => void)[] = [];
    return new Promise((resolve, reject) => {
      if (failure) throw failure;
      awaited.set(id, { resolve, reject });
      const lasts = args.some((argument) => lastingArguments.has(argument as object));
      send(["call", id, target, args], true, reject, lasts ? undefined : scope);
    }).finally(() => {
      awaited.delete(id);
      for (const end of scope) end();
    });
  }

  async function answer(id: number, target: number, args: unknown[], signals: readonly number[]): Promise<void> {
    const reject = (error: unknown) => send(["reject", id, error], true, reject);
    try {
      const callee = lent.get(target);
      if (!callee && id) throw new StackstepError("cancelled", "The operation that this call belongs to has ended");
      const value = await callee?.(...args);
      if (id) send(["resolve", id, value], true, reject);
    } catch (error) {
      (id ? reject : report)(error);
    }
    for (const signal of signals) controllers.delete(signal);
  }

  function receive(message: Message): void {
    const signals = arrivingSignals;
    arrivingSignals = [];
    if (message[0] === "call") void answer(message[1], message[2], message[3], signals);
    else if (message[0] === "abort") controllers.get(message[1])?.abort(message[2]);
    else if (message[0] === "release") lent.delete(message[1]);
    else awaited.get(message[1])?.[message[0]](message[2]);
  }

  const line = openLine(
    port,
    assembler(
      (loan) => borrow(loan as Loan),
      (message) => receive(message as Message),
    ),
  );

  return {
    callRoot: (...args) => call(ROOT, args),
    close(error) {
      failure ??= error;
      line.close();
      lent.clear();
      for (const { reject } of awaited.values()) reject(failure);
      for (const controller of controllers.values()) controller.abort(failure);
      controllers.clear();
    },
  };
}

// As much of `@grpc/grpc-js` as Pulumi's SDK uses. Its calls go to the page, and its callback server is called from there.
import { mapValues } from "../../../src/model/values.ts";
import { MAX_MESSAGES, type Outside, type Place } from "../../protocol.ts";
import { addServices } from "../install/services.ts";
import { progressed } from "../modules/probes.ts";
import { absent } from "../node/absent.ts";
import { holding } from "../node/event-loop.ts";
import { withoutSecrets } from "./secrets.ts";

/** A message of the SDK's generated code. */
interface Message {
  serializeBinary(): Uint8Array;
  getSourceposition?(): { getUri(): string; getLine(): number } | undefined;
}

interface LogRequest extends Message {
  getSeverity(): number;
  getMessage(): string;
  setMessage(message: string): void;
}

interface Method {
  readonly path: string;
  requestDeserialize(bytes: Uint8Array): Message;
  responseDeserialize(bytes: Uint8Array): Message;
}

interface Status {
  readonly code: number;
  readonly details: string;
}

type Done = (error: Status | null, response?: Message) => void;
type Handler = (call: { request: Message }, done: Done) => void;

const NAMES = `OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS PERMISSION_DENIED
  RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS
  UNAUTHENTICATED`.split(/\s+/);
const [DEBUG, ERROR] = [0, 3];

class StatusBuilder {
  readonly #status = { code: 0, details: "" };
  withCode = (code: number) => Object.assign(this.#status, { code });
  withDetails = (details: string) => Object.assign(this.#status, { details });
  build = (): Status => this.#status;
}

/** The program's own server, which has only `pulumirpc.Callbacks`. */
let invoke: Handler | undefined;

class Server {
  readonly http2Servers = new Map();
  addService(_: unknown, handlers: { invoke: Handler }): void {
    ({ invoke } = handlers);
  }
  bindAsync = (_address: string, _credentials: unknown, done: (error: null, port: number) => void) => done(null, 1);
  forceShutdown(): void {}
}

export const callServer = (request: Message): Promise<Message | undefined> =>
  new Promise((resolve, reject) => {
    if (!invoke) throw new Error("The program has no callbacks");
    invoke({ request }, (status, response) => (status ? reject(new Error(status.details)) : resolve(response)));
  });

function placeOf(request: Message): Place | undefined {
  const position = request.getSourceposition?.();
  return position && { file: position.getUri(), line: position.getLine() };
}

export function grpcTo(outside: Outside, onAnswer: () => void): object {
  const logged = { messages: 0, errors: 0 };

  function log(path: string, request: LogRequest, done: Done): void {
    // The SDK sends a message only once the last is answered, which would take a round trip for each.
    queueMicrotask(() => done(null));
    const severity = request.getSeverity();
    // It writes several of these for each resource, and nothing shows them.
    if (severity === DEBUG) return;
    const isFirstError = severity === ERROR && logged.errors++ === 0;
    if (++logged.messages > MAX_MESSAGES && !isFirstError) return;
    request.setMessage(withoutSecrets(request.getMessage()));
    holding("call", outside.call(path, request.serializeBinary()));
  }

  function send({ path, responseDeserialize }: Method, request: Message, done: Done) {
    if (path === "/pulumirpc.Callbacks/Invoke") return invoke?.({ request }, done);
    if ("getSeverity" in request) return log(path, request as LogRequest, done);
    if (request.getSourceposition?.()) progressed();
    const answered = outside.call(path, request.serializeBinary(), placeOf(request)).then(async (outcome) => {
      await addServices(outcome.packs);
      onAnswer();
      if ("response" in outcome) done(null, responseDeserialize(outcome.response));
      else done(Object.assign(new Error(outcome.details), outcome));
    });
    holding("call", answered);
  }

  const insecure = { createInsecure: () => ({}) };
  return absent("@grpc/grpc-js", {
    status: Object.fromEntries(NAMES.map((name, code) => [name, code])),
    credentials: insecure,
    ServerCredentials: insecure,
    StatusBuilder,
    Server,
    makeGenericClientConstructor: (service: Record<string, Method>) =>
      class {
        constructor() {
          const call =
            (method: Method) =>
            (request: Message, ...rest: unknown[]) =>
              send(method, request, rest.at(-1) as Done);
          Object.assign(this, mapValues(service, call));
        }
        close(): void {}
      },
  });
}

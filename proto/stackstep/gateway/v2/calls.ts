// Version 2 of the calls in a Frame: those of version 1, and a few more in each direction.
// A gateway also queues the provider calls that change nothing, so that a plugin has at most `parallel` Checks and
// Diffs at once, and as many Reads and previews of a change. A client may therefore send more.
import type * as v1 from "../v1/calls.ts";

type Run = Parameters<v1.GatewayCalls["runProgram"]>[1];

export interface GatewayCalls extends v1.GatewayCalls {
  /** Also names each pack's enabled policies. */
  policies(run: Run): { name: string; version?: string; policyNames?: { resource?: string[]; stack?: string[] } }[];
  /** What the program's Pulumi.yaml has under `config`, by full key. */
  programConfig(run: Run, program: { name?: string }): Run["config"];
  /** As `runProgram`, for one of several. */
  runNamedProgram(monitor: number, run: Run, name: string): void;
  /**
   * Has the gateway keep the session's changing calls in a record that the client has just made in the stack's bucket:
   * those whose operation IDs begin with the record's name. `key` is an AES-256 key for their outcomes, in base64.
   * Answers false if the gateway's backend has no such record.
   */
  keepCalls(record: { project: string; stack: string; name: string; key?: string }): boolean;
  /** A notice, for a record with no key: these outputs of the operation are secret, and must not be kept. */
  withhold(operationId: string, outputs: string[]): void;
  /** Calls a transform or a hook that the gateway has lent. `src/ports/callbacks.ts` has its request and its answer. */
  callback(handle: number, request: unknown): unknown;
  /** The run has stopped: the calls that wait for one of its `parallel` turns fail with `cancelled`. */
  dropQueued(): void;
}

export interface ClientCalls extends v1.ClientCalls {
  /** Registers a transform or a hook of a program or a plugin, and answers with its name. The gateway picks the handle. */
  lend(
    monitor: number,
    handle: number,
    callback: { kind: string; name?: string; onDryRun?: boolean; ignoreErrors?: boolean },
  ): string;
  /** The program has registered everything. Answered once the deletes are done. */
  finish(monitor: number): void;
}

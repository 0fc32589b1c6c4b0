// Turns what a run does into events, counts and its result, with no secret in them.
import { createChangeLog } from "../events/changes.ts";
import type { ResourceChange } from "../model/changes.ts";
import { keysOf } from "../model/diff.ts";
import type { EngineEvent, EventBody } from "../model/events.ts";
import type { ResourceState } from "../model/resource.ts";
import type { Diagnostic } from "../model/source.ts";
import type { StepOp, StepReport } from "../model/steps.ts";
import { isDefaultProvider, STACK_TYPE } from "../model/urn.ts";
import { blind, deepEqual, mapValues, own, type Properties, reveal } from "../model/values.ts";
import type { Step } from "../plan/steps.ts";
import type { Environment } from "../ports/environment.ts";
import { idHoldsSecret, Redactor, redactEvent } from "../secrets/redactor.ts";
import { configText } from "./providers/plugin-inputs.ts";

interface ReporterOptions {
  readonly preview: boolean;
  readonly showSecrets: boolean;
  readonly environment: Environment;
  readonly onEvent: ((event: EngineEvent) => void) | undefined;
}

export class Reporter {
  readonly redactor: Redactor;
  readonly diagnostics: Diagnostic[] = [];
  readonly counts: Partial<Record<StepOp, number>> = {};
  readonly #options: ReporterOptions;
  readonly #log = createChangeLog();
  readonly #created: ResourceState[] = [];
  readonly #removed: ResourceState[] = [];
  /** The URNs of the resources that were warned of for their IDs. */
  readonly #exposed = new Set<string>();
  #config: Properties = {};
  #sequence = 0;
  #ended = false;

  constructor(options: ReporterOptions, redactor = new Redactor()) {
    this.redactor = redactor;
    this.#options = options;
  }

  emit(body: EventBody): void {
    if (this.#ended) return;
    this.#ended = body.kind === "cancel";
    const event = {
      ...(this.#options.showSecrets ? body : redactEvent(body, this.#config, this.redactor)),
      sequence: this.#sequence++,
      timestamp: Math.floor(this.#options.environment.now() / 1000),
    };
    this.#log.add(event);
    try {
      this.#options.onEvent?.(event);
    } catch (error) {
      // A faulty listener must not keep an outcome from being recorded.
      this.diagnostics.push({ severity: "warning", message: this.text(`An event listener failed: ${error}`) });
    }
  }

  prelude(config: Properties): void {
    this.#config = config;
    this.emit({ kind: "prelude", config: mapValues(config, (value) => String(reveal(configText(value)))) });
  }

  diagnostic(diagnostic: Diagnostic): void {
    const safe = { ...diagnostic, message: this.text(diagnostic.message) };
    if (safe.severity !== "debug" && !safe.ephemeral) this.diagnostics.push(safe);
    this.emit({ kind: "diagnostic", ...safe });
  }

  begin(step: Step): void {
    if (step.op === "create") this.#created.push(step.new);
    if (step.op === "delete" && !step.old.delete) this.#removed.push(step.old);
    this.emit({ kind: "resource-pre", step: this.#withoutOldOutputs(step), planning: this.#options.preview });
  }

  end(step: StepReport): void {
    this.outputs(this.#withoutOldOutputs(step));
  }

  /** Same steps that need no record. */
  unchanged(steps: readonly Step[]): void {
    for (const step of steps) {
      this.begin(step);
      this.count("same", step.urn);
      this.end(step);
    }
  }

  outputs(step: StepReport): void {
    const { type, old, new: next } = step;
    this.#checkId(next);
    const isChanged = (key: string) => !deepEqual(own(old?.outputs, key), own(next?.outputs, key));
    const changedOutputs = type === STACK_TYPE && old && next && keysOf(old.outputs, next.outputs).filter(isChanged);
    const shown = changedOutputs ? { ...step, changedOutputs } : step;
    this.emit({ kind: "resource-outputs", step: shown, planning: this.#options.preview });
  }

  fail(step: StepReport, status: number): void {
    this.#checkId(step.new);
    const steps = Object.values(this.counts).reduce((sum, count) => sum + count, 0);
    this.emit({ kind: "operation-failed", step, status, steps });
  }

  /** A stack or a component gives its outputs last, and until then nothing says which of the old ones are now secret. */
  #withoutOldOutputs(step: StepReport): StepReport {
    const { op, old, new: next } = step;
    if (!old || !next || next.custom || op === "refresh" || this.#options.showSecrets) return step;
    return { ...step, old: { ...old, outputs: {} }, new: { ...next, outputs: {} } };
  }

  #checkId(state: ResourceState | undefined): void {
    if (!state || this.#exposed.has(state.urn) || !idHoldsSecret(state, this.redactor)) return;
    this.#exposed.add(state.urn);
    const message = `The ID of ${state.urn} contains a secret. An ID is not encrypted, so the state and whatever uses the ID show it`;
    this.diagnostic({ severity: "warning", urn: state.urn, message });
  }

  count(op: StepOp, urn: string): void {
    if (!isDefaultProvider(urn)) this.counts[op] = (this.counts[op] ?? 0) + 1;
  }

  async changes(): Promise<ResourceChange[]> {
    const changes = this.#log.changes();
    if (this.#created.length === 0 || this.#removed.length === 0) return changes;
    // A hint is no reason to lose a run's result.
    const hints = await import("../plan/renames.ts").catch(() => undefined);
    const renames = hints?.findRenames(this.#created, this.#removed);
    return changes.map((change) =>
      renames?.has(change.urn) ? { ...change, rename: renames.get(change.urn) } : change,
    );
  }

  text(text: string): string {
    return this.#options.showSecrets ? text : this.redactor.scrub(text);
  }

  properties(properties: Properties): Properties {
    return this.#options.showSecrets ? properties : blind(properties);
  }
}

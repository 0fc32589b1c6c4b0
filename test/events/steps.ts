// Builders for steps and events.
import { createChangeLog } from "../../src/events/changes.ts";

export const TYPE = "demo:index:Server";
export const urn = (name, type = TYPE) => `urn:pulumi:dev::shop::${type}::${name}`;

export const state = (name, inputs = {}, more = {}) => ({
  urn: urn(name),
  type: TYPE,
  custom: true,
  id: `${name}-1`,
  inputs,
  outputs: inputs,
  ...more,
});

export const step = (op, old, next, more = {}) => {
  const { urn, type } = next ?? old;
  return { op, urn, type, old, new: next, ...more };
};

const event = (body) => ({ sequence: 0, timestamp: 0, ...body });
export const pre = (step, planning = false) => event({ kind: "resource-pre", step, planning });
export const outputs = (step, planning = false) => event({ kind: "resource-outputs", step, planning });
export const failed = (step) => event({ kind: "operation-failed", step, status: 0, steps: 0 });
export const done = (step) => [pre(step), outputs(step)];
export const planned = (step) => [pre(step, true), outputs(step, true)];
export const END = event({ kind: "cancel" });

export function fold(...events) {
  const log = createChangeLog();
  for (const event of events.flat()) log.add(event);
  return log.changes();
}

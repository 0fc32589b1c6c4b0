// A series of runs on one stack, each with what must come of it. The stories follow Pulumi's source, and are not recordings.
import { expect, test } from "vitest";
import { nameOf } from "../../../src/model/urn.ts";
import { Stack, thing } from "../support.ts";

export const group = (name, options) => ({ name, kind: "component", type: "my:index:Group", ...options });
export const only = (...names) => ({ targets: names.map((name) => `**::${name}`) });
export const except = (...names) => ({ exclude: names.map((name) => `**::${name}`) });
export const childUrn = (name, depth = 1) => "test:index:Thing$".repeat(depth) + thing(name);

/**
 * An act is a program, or a run with `up`, `preview` or `imports` in place of `op`. `edit` changes each resource of
 * the state beforehand, `provider` overrides methods, and `gives` holds some of these:
 *   error     text that the errors contain. The run succeeds if there is none
 *   warning   text that the warnings contain
 *   calls     the provider calls, in order
 *   steps     by name, that resource's steps
 *   state     by name, fields of that resource
 *   ids       the objects in the state, sorted
 */
export function story(title, ...acts) {
  test(title, async () => {
    const stack = new Stack();
    for (const act of acts) await play(stack, Array.isArray(act) ? { up: act } : act);
  });
}

async function play(stack, { up, preview, imports, edit, provider, request, gives = {}, ...run }) {
  if (edit)
    stack.snapshot = {
      ...stack.snapshot,
      resources: stack.snapshot.resources.map((it) => ({ ...it, ...edit[nameOf(it.urn)] })),
    };
  const op = up ? "up" : preview ? "preview" : imports ? "import" : run.op;
  const overrides = { ...(provider && stack.tampered(provider)), ...request };
  const outcome = await stack.run(
    { ...run, op, program: up ?? preview ?? run.program, operation: { imports } },
    overrides,
  );
  const said = (severity) =>
    outcome.diagnostics.flatMap((it) => (it.severity === severity ? it.message : [])).join("\n");

  expect(said("error")).toEqual(gives.error ? expect.stringContaining(gives.error) : "");
  expect(outcome.status).toBe(gives.error ? "failed" : "succeeded");
  if (gives.warning) expect(said("warning")).toContain(gives.warning);
  if (gives.calls) expect(outcome.calls.join(", ")).toBe(gives.calls.join(", "));
  for (const [name, steps] of Object.entries(gives.steps ?? {}))
    expect([name, outcome.change(name)?.steps.join(" ")]).toEqual([name, steps]);
  for (const [name, fields] of Object.entries(gives.state ?? {}))
    for (const [field, value] of Object.entries(fields))
      expect(stack.get(name)[field], `${name}.${field}`).toEqual(value);
  const objects = stack.snapshot.resources.filter(({ custom, provider }) => custom && provider);
  if (gives.ids) expect(objects.map(({ id }) => id).sort()).toEqual(gives.ids);
}

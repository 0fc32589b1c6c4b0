// Each case that the raw state needs tidying for happens, and the integrity law refuses any other.
import { expect, test } from "vitest";
import { StackstepError } from "../../src/model/errors.ts";
import { nameOf } from "../../src/model/urn.ts";
import { replay } from "../../src/state/reducer.ts";
import { journalFaults, UNTIDY_CASES } from "../conformance/invariants.ts";
import { provider, ref, Stack, thing } from "../engine/support.ts";

/** A `Stack` holds each run to the whole law, so a fault here is one that only the named case allows. */
function faultsWithout(name, run) {
  const { [name]: _, ...others } = UNTIDY_CASES;
  return journalFaults(run, others).join();
}

const order = (stack, ...names) =>
  stack.snapshot.resources.map(({ urn }) => nameOf(urn)).filter((name) => names.includes(name));

const A_THEN_B = [{ name: "a" }, { name: "b", dependsOn: ["a"] }];

test("left out: a resource goes back behind the dependency that it still has", async () => {
  const stack = await Stack.with(A_THEN_B);
  const run = await stack.up([{ name: "b" }, { name: "a" }], { options: { targets: [thing("a")] } });
  expect(faultsWithout("left out", run)).toMatch(/::b comes before its dependency \S+::a$/);
  expect(order(stack, "a", "b")).toEqual(["a", "b"]);
});

test("left out: where its dependency comes to depend on it, the new link is cut", async () => {
  const stack = await Stack.with(A_THEN_B);
  const run = await stack.up([{ name: "b" }, { name: "a", dependsOn: ["b"] }], { options: { targets: [thing("a")] } });
  expect(faultsWithout("left out", run)).toMatch(/::b comes before its dependency \S+::a$/);
  expect([stack.get("a").dependencies, stack.get("b").dependencies]).toEqual([[], [stack.get("a").urn]]);
});

test("recovered: an adopted object goes behind what it uses", async () => {
  const stack = await Stack.with([{ name: "a" }]);
  const losing = stack.tampered((loaded) => ({
    create: (request) =>
      loaded.create(request).then(() => Promise.reject(new StackstepError("outcome-unknown", "cut off"))),
  }));
  await stack.up(A_THEN_B, {}, losing);
  const decisions = [{ operation: stack.snapshot.pending[0].id, action: "adopt", id: "b-1" }];
  const run = await stack.run({ op: "recover", operation: { decisions } });
  expect(faultsWithout("recovered", run)).toMatch(/::b comes before its parent/);
  expect(order(stack, "proj-dev", "default", "a", "b")).toEqual(["proj-dev", "default", "a", "b"]);
});

test("given a provider: a resource goes behind the default provider that it gets", async () => {
  const stack = await Stack.with([{ name: "a" }]);
  const [root, defaultProvider, a] = stack.snapshot.resources;
  stack.snapshot = { resources: [root, { ...a, provider: undefined }, defaultProvider], pending: [] };
  const run = await stack.run({ op: "refresh" });
  expect(faultsWithout("given a provider", run)).toMatch(/::a comes before its provider/);
  expect(order(stack, "default", "a")).toEqual(["default", "a"]);
});

test("provider kept on: it loses its link to a dependency that is deleted", async () => {
  const users = ["b", "c"].map((name) => ({ name, provider: "p" }));
  const stack = await Stack.with([{ name: "a" }, provider("p", { region: "east", label: ref("a.arn") }), ...users]);
  // The refresh of b loads the old provider, without which c could not be left out.
  const options = { refresh: true, targets: [thing("a"), thing("b"), "pulumi:providers:test::p"] };
  const run = await stack.up([provider("p", { region: "west" }), ...users], { options });
  expect(run.calls).toContain("delete a-1");
  expect(faultsWithout("provider kept on", run)).toMatch(/::p names a missing dependency, \S+::a$/);
  expect(stack.all("p").find((instance) => instance.delete).dependencies).toEqual([]);
});

/** The run as a faulty engine would have made it, with the outcomes of `a` and `b` in each other's place. */
function swapped(run) {
  const resources = [...run.before.resources, ...run.snapshot.resources];
  const outcomeOf = (name) => {
    const { key } = resources.find(({ urn }) => nameOf(urn) === name);
    return run.entries.findIndex(({ edits }) => edits?.some((edit) => (edit.resource ?? edit).key === key));
  };
  const [a, b] = [outcomeOf("a"), outcomeOf("b")];
  const entries = run.entries.with(a, run.entries[b]).with(b, run.entries[a]);
  return { ...run, entries, snapshot: replay(run.before, entries) };
}

test("the law refuses faults that tidying would hide", async () => {
  const stack = new Stack();
  const [created, unchanged] = [await stack.up(A_THEN_B), await stack.up(A_THEN_B)];
  const destroyed = await stack.run({ op: "destroy" });
  expect(journalFaults(swapped(created)).join()).toMatch(/::b names a missing dependency/);
  expect(journalFaults(swapped(unchanged)).join()).toMatch(/::b comes before its dependency/);
  expect(journalFaults(swapped(destroyed)).join()).toMatch(/::b names a missing dependency/);
});

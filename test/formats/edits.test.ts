import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { RESOURCE_REFERENCE, SIGNATURE, secret } from "../../src/model/values.ts";
import { applyEdit, moveSnapshot } from "../../src/state/edits.ts";
import { checkIntegrity } from "../../src/state/integrity.ts";
import { repair } from "../../src/state/repair.ts";
import { failure, thing, urn } from "./support.ts";

const snapshotOf = (resources, pending = []) => ({
  resources: resources.map((resource, key) => ({ inputs: {}, outputs: {}, ...resource, key })),
  pending,
});
const root = { urn: urn("shop-dev", "pulumi:pulumi:Stack"), type: "pulumi:pulumi:Stack", custom: false };
const provider = { urn: urn("p", "pulumi:providers:demo"), type: "pulumi:providers:demo", custom: true, id: "1" };
const reference = (to) => ({ [SIGNATURE]: RESOURCE_REFERENCE, urn: to });
const stack = snapshotOf([
  root,
  provider,
  thing("a", { parent: root.urn, provider: `${provider.urn}::1` }),
  thing("b", {
    dependencies: [urn("a")],
    propertyDependencies: { x: [urn("a")] },
    inputs: { x: secret(reference(urn("a"))) },
  }),
  thing("c", { deletedWith: urn("b"), protect: true }),
]);
const refusal = (edit, snapshot = stack) => failure(() => applyEdit(snapshot, edit));

describe("an edit", () => {
  it.each([
    ["protect", "unprotect"],
    ["taint", "untaint"],
  ])("sets %s, and %s undoes it", (kind, undo) => {
    const set = applyEdit(stack, { kind, urn: urn("a") });
    expect(set.resources[2][kind]).toBe(true);
    expect(applyEdit(set, { kind: undo, urn: urn("a") })).toStrictEqual(stack);
  });

  it("deletes dependents and protected resources only when told to", () => {
    const edit = { kind: "delete", urn: urn("a") };
    expect(refusal(edit).message).toContain(`${urn("b")}, ${urn("c")}`);
    expect(refusal({ ...edit, dependents: true }).code).toBe("protected");
    expect(applyEdit(stack, { ...edit, dependents: true, force: true }).resources).toEqual(stack.resources.slice(0, 2));
  });

  it("does not forget a replaced object or a pending operation by accident", () => {
    const edit = { kind: "delete", urn: urn("a") };
    expect(refusal(edit, snapshotOf([thing("a"), thing("a", { delete: true })])).code).toBe("conflict");
    const pending = [{ id: "1", type: "creating", resource: thing("b", { dependencies: [urn("a")] }) }];
    expect(refusal(edit, snapshotOf([thing("a")], pending)).code).toBe("pending-operation");
  });

  it("renames a resource everywhere", () => {
    const renamed = applyEdit(stack, { kind: "rename", urn: urn("a"), name: "z" });
    expect(JSON.stringify(renamed)).toBe(JSON.stringify(stack).replaceAll(urn("a"), urn("z")));
    const moved = applyEdit(stack, { kind: "rename", urn: provider.urn, name: "q" });
    expect(moved.resources[2].provider).toBe(`${urn("q", provider.type)}::1`);
  });

  it("refuses what cannot be done", () => {
    expect(refusal({ kind: "protect", urn: urn("none") }).code).toBe("not-found");
    expect(refusal({ kind: "rename", urn: urn("a"), name: "b" }).code).toBe("already-exists");
    expect(refusal({ kind: "rename", urn: urn("a"), name: "" }).code).toBe("invalid-argument");
    expect(refusal({ kind: "taint", urn: root.urn }).code).toBe("invalid-argument");
    expect(refusal({ kind: "warp", urn: urn("a") }).code).toBe("invalid-argument");
  });

  it("moves a stack to another name, and leaves references to other stacks", () => {
    const foreign = reference("urn:pulumi:prod::net::t::n");
    const before = snapshotOf([...stack.resources, thing("d", { outputs: { foreign } })]);
    const expected = JSON.stringify(before).replaceAll("dev::shop", "test::store").replaceAll("shop-dev", "store-test");
    expect(moveSnapshot(before, { project: "store", stack: "test" })).toEqual(JSON.parse(expected));
  });
});

describe("a repair", () => {
  it("leaves a sound snapshot alone", () => {
    expect(repair(stack)).toEqual({ snapshot: stack, faults: [], fixes: [], remaining: [] });
  });

  it("only reorders where that is enough", () => {
    const { snapshot, fixes } = repair({ ...stack, resources: stack.resources.toReversed() });
    expect(snapshot).toEqual(stack);
    expect(fixes).toHaveLength(4);
  });

  it("says what it cuts, and protects the second object of a URN", () => {
    const { snapshot, fixes } = repair(
      snapshotOf([
        root,
        provider,
        thing("a", { id: "old" }),
        thing("a", { parent: urn("gone"), provider: `${provider.urn}::0` }),
      ]),
    );
    expect(snapshot.resources.slice(2)).toMatchObject([
      { urn: urn("a-duplicate-2"), id: "old", protect: true },
      { urn: urn("a"), parent: root.urn, provider: `${provider.urn}::1` },
    ]);
    expect(fixes).toEqual(
      [/object old/, /missing provider/, /gone, which is missing/].map((each) => expect.stringMatching(each)),
    );
  });

  it("reports a malformed URN, which it cannot mend", () => {
    expect(repair(snapshotOf([thing("a", { urn: "a" })])).remaining).toMatchObject([{ kind: "malformed" }]);
  });

  it("mends any tangle, and neither forgets nor dooms an object", () => {
    const names = fc.constantFrom(..."abcdef");
    const link = fc.option(
      names.map((name) => urn(name)),
      { nil: undefined },
    );
    const links = fc.record({
      id: fc.constantFrom("1", "2"),
      parent: link,
      deletedWith: link,
      dependencies: fc.array(
        names.map((name) => urn(name)),
        { maxLength: 2 },
      ),
      provider: fc.constantFrom(undefined, `${provider.urn}::1`, `${provider.urn}::2`, "junk"),
    });
    const resource = fc.oneof(
      fc.tuple(names, links).map(([name, fields]) => thing(name, { ...fields, id: name + fields.id })),
      links.map((fields) => ({ ...provider, ...fields, provider: undefined })),
    );
    const objects = ({ resources }) =>
      new Set(resources.filter((each) => each.type !== provider.type && !each.delete).map(({ id }) => id));
    fc.assert(
      fc.property(fc.array(resource, { maxLength: 9 }), (resources) => {
        const broken = snapshotOf(resources);
        const { snapshot, faults, fixes } = repair(broken);
        expect(checkIntegrity(snapshot.resources)).toEqual([]);
        expect(objects(snapshot)).toEqual(objects(broken));
        expect(fixes.length > 0).toBe(faults.length > 0);
      }),
      { seed: 4, numRuns: 500 },
    );
  });

  it("takes a reversed chain of 20,000", () => {
    const chain = Array.from({ length: 20_000 }, (_, i) => thing(`r${i}`, i ? { parent: urn(`r${i - 1}`) } : {}));
    expect(repair(snapshotOf(chain.reverse())).remaining).toEqual([]);
  });
});

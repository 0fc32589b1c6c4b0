import fc from "fast-check";
import { expect, test } from "vitest";
import { fold, nestingOf, readableDepth } from "../../src/elements/graph/folding.ts";
import { shortNames } from "../../src/elements/graph/labels.ts";
import { layOut, NODE } from "../../src/elements/graph/layout.ts";
import { affectedBy, MOST_NODES, networkOf, partToDraw } from "../../src/elements/graph/network.ts";
import { change, largePlan, needs, urn } from "./changes.ts";

test("edges are labelled by property, or else by their kind", () => {
  const dependencies = [
    { urn: urn("db"), properties: ["host", "port"] },
    { urn: urn("net"), properties: [] },
    { urn: urn("absent"), properties: [] },
  ];
  const web = change("web", "same", { dependencies, parent: urn("group"), provider: urn("east") });
  const network = networkOf([
    ...["db", "net", "group", "east"].map((name) => change(name)),
    web,
    change("dns", "same", needs("web")),
  ]);
  expect(network.needs.get(urn("web")).map(({ label }) => label)).toEqual([
    "host, port",
    "dependsOn",
    "provider",
    "parent",
  ]);
  expect([...affectedBy(network, urn("db"))]).toEqual(["db", "web", "dns"].map((name) => urn(name)));
});

test("a huge plan is drawn around its changes, or around what is asked for", () => {
  const plan = largePlan(5000);
  const network = networkOf(plan);
  const { urns } = partToDraw(network, []);
  expect(urns.length).toBeLessThanOrEqual(MOST_NODES);
  expect(urns).toEqual(expect.arrayContaining(plan.filter(({ op }) => op === "update").map(({ urn }) => urn)));
  expect(partToDraw(network, [urn("r4001")]).urns).toEqual([urn("r4001"), urn("r1000")]);
});

test.each([25, 200])("any graph of up to %i nodes, circles and all, is laid out whole and without overlaps", (most) => {
  const graphs = fc.array(fc.array(fc.nat(most - 1), { maxLength: 4 }), {
    minLength: most > 120 ? 121 : 0,
    maxLength: most,
    size: "max",
  });
  const property = fc.property(graphs, (lists) => {
    const network = networkOf(lists.map((list, i) => change(`r${i}`, "same", needs(...list.map((n) => `r${n}`)))));
    const { urns, edges } = partToDraw(network, []);
    const layout = layOut(urns, edges);
    const centres = [...layout.nodes.values()];
    expect([centres.length, layout.edges.length]).toEqual([lists.length, edges.length]);
    expect(layout.edges.filter(({ path }) => /NaN/.test(path))).toEqual([]);
    for (const a of centres) {
      expect(a.x + NODE.width / 2).toBeLessThanOrEqual(layout.width + 1);
      expect(a.y + NODE.height / 2).toBeLessThanOrEqual(layout.height + 1);
      expect(centres.filter((b) => Math.abs(a.x - b.x) < NODE.width && Math.abs(a.y - b.y) < NODE.height)).toEqual([a]);
    }
  });
  fc.assert(property, { seed: 7, numRuns: 20 });
});

test("a thousand resources are drawn whole, each below what it needs", () => {
  const { urns, edges } = partToDraw(networkOf(largePlan(1000)), []);
  const { nodes } = layOut(urns, edges);
  expect([nodes.size, edges.length]).toEqual([1000, 999]);
  expect(edges.filter(({ from, to }) => nodes.get(from).y >= nodes.get(to).y)).toEqual([]);
});

test("a folded component stands for all that is in it, and has its edges", () => {
  const inside = (parent, more) => ({ parent: urn(parent), ...more });
  const network = networkOf([
    change("net"),
    change("app", "same", { custom: false }),
    change("tier", "same", inside("app", { custom: false })),
    change("web", "update", inside("tier", needs("net"))),
    change("disk", "same", inside("web")),
    change("dns", "same", needs("disk")),
  ]);
  const drawn = (...open) => {
    const { network: folded, contents } = fold(network, nestingOf(network), (it) =>
      open.map((name) => urn(name)).includes(it),
    );
    const nameOf = (it) => network.nodes.get(it).name;
    const edges = [...folded.needs.values()].flat().map(({ from, to }) => `${nameOf(from)}>${nameOf(to)}`);
    return [[...contents].map(([it, held]) => `${nameOf(it)}:${held.length}`), edges];
  };
  expect(drawn()).toEqual([["app:3"], ["net>app", "app>dns"]]);
  expect(drawn("tier")).toEqual(drawn());
  expect(drawn("app")).toEqual([["tier:2"], ["net>tier", "app>tier", "tier>dns"]]);
  expect(readableDepth(nestingOf(network))).toBe(Number.POSITIVE_INFINITY);
});

test("as many levels start unfolded as leave the picture readable", () => {
  const tiers = Array.from({ length: 20 }, (_, i) => change(`t${i}`, "same", { custom: false, parent: urn("app") }));
  const leaves = Array.from({ length: 980 }, (_, i) => change(`r${i}`, "same", { parent: urn(`t${i % 20}`) }));
  expect(readableDepth(nestingOf(networkOf([change("app", "same", { custom: false }), ...tiers, ...leaves])))).toBe(1);
});

test("long names that differ anywhere are cut so that they still do", () => {
  const names = ["east", "west"].flatMap((side) =>
    ["a", "b"].flatMap((zone) => [
      `production-network-${side}-private-subnet-${zone}`,
      `production-${side}-${zone}-route-table`,
    ]),
  );
  const labels = [...shortNames([...names, "web"]).values()];
  expect(new Set(labels).size).toBe(9);
  expect(Math.max(...labels.map(({ length }) => length))).toBeLessThanOrEqual(17);
});

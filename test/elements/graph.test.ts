import fc from "fast-check";
import { expect, test } from "vitest";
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

test("a large plan is drawn around its changes, or around what is asked for", () => {
  const plan = largePlan(5000);
  const network = networkOf(plan);
  const { urns } = partToDraw(network, []);
  expect(urns).toHaveLength(MOST_NODES);
  expect(urns).toEqual(expect.arrayContaining(plan.filter(({ op }) => op === "update").map(({ urn }) => urn)));
  expect(partToDraw(network, [urn("r4001")]).urns).toEqual([urn("r4001"), urn("r1000")]);
});

test("any graph, circles and all, is laid out whole, in its frame and without overlaps", () => {
  const graphs = fc.array(fc.array(fc.nat(24), { maxLength: 4 }), { maxLength: 25, size: "max" });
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
  fc.assert(property, { seed: 7, numRuns: 30 });
});

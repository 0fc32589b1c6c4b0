// A YAML program that has grown since it was deployed, run in a refresh and a destroy on the simulation.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: YAML's own syntax.
import { expect, test } from "vitest";
import { openStack } from "../functions/support.ts";

const files = { type: "demo:index:Bucket" };
const yaml = (resources, more) => JSON.stringify({ name: "shop", runtime: "yaml", resources, ...more });
const grown = yaml(
  {
    files,
    logs: { type: "demo:index:Bucket" },
    page: { type: "demo:index:BucketObject", properties: { bucket: "${logs.name}", key: "k", content: "${found.id}" } },
    site: { type: "demo:index:Website", properties: { domain: "${logs.url}", html: "Hi" } },
    cloud: { type: "pulumi:providers:acme", properties: { endpoint: "${logs.url}" } },
    thing: { type: "acme:index:Thing", options: { provider: "${cloud}" } },
  },
  {
    variables: { found: { "fn::invoke": { function: "acme:index:find", arguments: { name: "${logs.name}" } } } },
    outputs: { url: "${files.url}", later: "${site.url}", joined: "at ${logs.url}" },
  },
);

test("what is not deployed is skipped, and history keeps no program for it", async () => {
  const { stack, state } = await openStack();
  await stack.up({ program: yaml({ files }) });
  const before = await state();
  const { changes, outputs } = await stack.refresh({ program: grown, runProgram: true });
  expect(
    changes
      .filter(({ status }) => status !== "skipped")
      .map(({ name }) => name)
      .sort(),
  ).toEqual(["files", "shop-dev"]);
  expect([outputs, Object.keys(await state()).sort()]).toEqual([
    { url: before.files.outputs.url },
    Object.keys(before).sort(),
  ]);

  expect((await stack.preview({ destroy: true, program: grown, runProgram: true })).counts).toEqual({ delete: 2 });
  await stack.destroy({ program: grown, runProgram: true });
  expect([await state(), await stack.cloud.list(), (await stack.getUpdate(3)).program]).toEqual([{}, [], undefined]);
});

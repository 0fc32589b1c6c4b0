// The benchmark's stacks, as programs that run unchanged on the Pulumi CLI and on our engine.
import { secret } from "../../src/model/values.ts";
import { fullUrn, PROJECT, STACK } from "../conformance/scripted/program.ts";

export const PARALLEL = 32;
const TAGS = Object.fromEntries(Array.from({ length: 10 }, (_, i) => [`tag${i}`, `value-${i}-${"x".repeat(24)}`]));

/** One resource in a hundred changes from one edition to the next. */
const sparse = (i, edition) => ({ inputs: { value: i % 100 === 99 ? edition : 0 } });
export const treeSource = (i) => (i > 0 ? (i - 1) >> 2 : undefined);

/** `source` is the resource whose `arn` resource i takes, and `fields` the rest of its registration. */
const SHAPES = {
  tree: { source: treeSource, fields: sparse },
  chain: { source: (i) => (i > 0 ? i - 1 : undefined), fields: sparse },
  children: {
    source: (i) => (i > 0 ? 0 : undefined),
    fields: (i, edition, source) => ({ ...sparse(i, edition), ...(source && { parent: source.urn }) }),
  },
  cascade: {
    source: treeSource,
    through: "key",
    fields: (i, edition) => (i === 0 ? { inputs: { key: edition, exclusive: true } } : {}),
  },
  renames: {
    source: treeSource,
    fields: (i, edition) => (edition > 0 ? { name: `s${i}`, aliases: [{ name: `r${i}` }] } : {}),
  },
  secrets: { source: treeSource, fields: (i) => ({ inputs: { password: secret(`password-${i}`) } }) },
};

export const workload =
  ({ shape = "tree", count, edition = 0 }) =>
  async (monitor) => {
    const { source: sourceOf, fields: fieldsOf, through = "upstream" } = SHAPES[shape];
    const root = await monitor.registerResource({
      type: "pulumi:pulumi:Stack",
      name: `${PROJECT}-${STACK}`,
      inputs: {},
    });
    const all = [];
    const register = async (i) => {
      const source = await all[sourceOf(i)];
      const dependencies = source ? [source.urn] : [];
      const { inputs, ...fields } = fieldsOf(i, edition, source);
      return monitor.registerResource({
        type: "test:index:Thing",
        custom: true,
        name: `r${i}`,
        parent: root.urn,
        inputs: { tags: TAGS, [through]: source?.outputs.arn ?? "none", ...inputs },
        dependencies,
        propertyDependencies: { [through]: dependencies },
        ...fields,
      });
    };
    for (let i = 0; i < count; i++) all.push(register(i));
    await Promise.all(all);
    await monitor.registerResourceOutputs(root.urn, {});
  };

/** `size` scales the count. What is timed is the update `next` or, where there is none, the create. */
export const AWKWARD = {
  chain: { size: 1 },
  children: { size: 1 },
  secrets: { size: 1 },
  cascade: { size: 0.5, next: { edition: 1 }, op: "replace" },
  renames: { size: 0.5, next: { edition: 1 }, op: "same" },
  targeted: { size: 1, shape: "tree", next: { edition: 1, options: { targets: [fullUrn("test:index:Thing::r99")] } } },
};

/** The five phases of a stack's life: its name, the operation, and the edition of the program. */
export const PHASES = [
  ["create", "up", 0],
  ["preview", "preview", 1],
  ["update", "up", 1],
  ["refresh", "refresh"],
  ["destroy", "destroy"],
];
export const CREATE_AND_DESTROY = [PHASES[0], PHASES.at(-1)];

/** The ways to run a stack from a page, beside that of the `worker` and `large` groups. */
export const PATHS = {
  "page program": { onPage: true, remote: () => ({}) },
  "through gateway": { remote: (gateway) => ({ gateway }) },
  "on bucket": { remote: (backend) => ({ backend }) },
};

/** The same stack in YAML. The text ends in the value of the last resource, which is where the benchmark types. */
export function yamlTree(count) {
  const tags = Object.entries(TAGS)
    .map(([key, value]) => `        ${key}: ${value}\n`)
    .join("");
  const resource = (i) =>
    `  r${i}:\n    type: test:index:Thing\n    properties:\n      tags:\n${tags}      upstream: ${i > 0 ? `\${r${treeSource(i)}.arn}` : "none"}\n      value: v`;
  return `name: ${PROJECT}\nruntime: yaml\nresources:\n${Array.from({ length: count }, (_, i) => resource(i)).join("\n")}`;
}

/** The same stack on Pulumi's Node SDK. */
export const nodeTree = (count) => `const { CustomResource } = require("@pulumi/pulumi");
const [tags, all] = [${JSON.stringify(TAGS)}, []];
for (let i = 0; i < ${count}; i++) {
  const upstream = i > 0 ? all[(i - 1) >> 2].arn : "none";
  all.push(new CustomResource("test:index:Thing", "r" + i, { tags, upstream, arn: undefined }));
}`;

/** Queues, topics, buckets and log groups in the same tree. It ends in a tag of the last, where the benchmark types. */
export function awsTree(count) {
  const types = ["sqs.Queue", "sns.Topic", "s3.Bucket", "cloudwatch.LogGroup"];
  const resource = (i) =>
    `const r${i} = new aws.${types[i % types.length]}("r${i}", { tags: { ...tags, upstream: ${i > 0 ? `r${treeSource(i)}.arn` : '"none"'}, edited: "v" } });`;
  const resources = Array.from({ length: count }, (_, i) => resource(i));
  return `import * as aws from "@pulumi/aws";\n\nconst tags = ${JSON.stringify(TAGS)};\n${resources.join("\n")}`;
}

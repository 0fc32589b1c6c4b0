import { defineDynamicProvider } from "../../src/entries/program.ts";
import { dynamicProvider } from "../../src/providers/dynamic/provider.ts";
import { formatReference } from "../../src/providers/dynamic/reference.ts";
import { describeProviderContract, RUN } from "./contract.ts";
import { simulate } from "./support.ts";

describeProviderContract("the simulation", async () => (await simulate()).providerOf("demo"));

function notes() {
  const held = new Map();
  return defineDynamicProvider(
    { name: "notes", version: "1" },
    {
      check: (_, news) => ({ failures: news.text ? [] : [{ property: "text", reason: "is required" }] }),
      diff: (_, olds, news) => ({
        changes: olds.text !== news.text || olds.title !== news.title,
        replaces: olds.title === news.title ? [] : ["title"],
      }),
      create(inputs) {
        const id = `note-${held.size}`;
        held.set(id, inputs);
        return { id, outs: inputs };
      },
      read: (id) => (held.has(id) ? { id, props: held.get(id) } : {}),
      update(id, _, news) {
        if (!held.has(id)) throw new Error("no such note");
        held.set(id, news);
        return { outs: news };
      },
      delete: (id) => void held.delete(id),
    },
  );
}

describeProviderContract(
  "a dynamic provider",
  async () => dynamicProvider([notes()], RUN, () => Promise.reject(new Error("nothing else serves this package"))),
  {
    type: "pulumi-nodejs:dynamic:Resource",
    inputs: { title: "a", text: "b", __provider: formatReference({ name: "notes", version: "1" }) },
    updatable: "text",
    replacing: "title",
    required: "text",
    plain: true,
  },
);

import { readFileSync } from "node:fs";
import { parseSchema } from "../../src/providers/schema/parse.ts";
import { createSimulation } from "../../src/providers/simulation/simulation.ts";
import { memorySimulationStore } from "../../src/providers/simulation/store.ts";
import { RUN } from "./contract.ts";

export const acmeText = readFileSync(new URL("fixtures/acme.json", import.meta.url), "utf8");
const acme = await parseSchema(acmeText);

/** A simulation that has the schema of `acme`, with its provider calls made short. */
export async function simulate(store = memorySimulationStore(), preview = false) {
  const simulation = await createSimulation({ store, schema: async (name) => (name === "acme" ? acme : undefined) });
  const providers = new Map();
  function providerOf(token) {
    const name = token.split(":")[0];
    if (!providers.has(name))
      providers.set(
        name,
        simulation.host.load({ name }, { ...RUN, preview }, () => {}),
      );
    return providers.get(name);
  }
  const urnOf = (type, name = "a") => `urn:pulumi:dev::shop::${type}::${name}`;
  const change = { timeout: 0, operationId: "op", preview };
  const check = async (type, news, olds = {}, name = "a") =>
    (await providerOf(type)).check({ urn: urnOf(type, name), olds, news, randomSeed: "" });
  const request = (made, edits, ignoreChanges) => ({ ...made, news: { ...made.oldInputs, ...edits }, ignoreChanges });

  return {
    ...simulation,
    providerOf,
    urnOf,
    check,
    async make(type, news = {}, name = "a") {
      const { inputs, failures } = await check(type, news, {}, name);
      if (failures.length > 0) throw new Error(JSON.stringify(failures));
      const urn = urnOf(type, name);
      const { id, outputs } = await (await providerOf(type)).create({ urn, inputs, ...change });
      return { type, urn, id, oldInputs: inputs, oldOutputs: outputs };
    },
    diff: async (made, edits = {}, ignored = []) => (await providerOf(made.type)).diff(request(made, edits, ignored)),
    async update(made, edits = {}, ignored = []) {
      const asked = request(made, edits, ignored);
      const { outputs } = await (await providerOf(made.type)).update({ ...asked, ...change });
      return { ...made, oldInputs: asked.news, oldOutputs: outputs };
    },
    async refresh(made) {
      const { urn, id, oldInputs: inputs, oldOutputs: outputs } = made;
      const found = await (await providerOf(made.type)).read({ urn, id, inputs, outputs });
      return found && { ...made, oldInputs: found.inputs, oldOutputs: found.outputs };
    },
    get: async (type, id) => (await providerOf(type)).read({ urn: urnOf(type), id }),
    remove: async (made) => (await providerOf(made.type)).delete({ ...made, ...change }),
    invoke: async (token, args = {}) => (await providerOf(token)).invoke({ token, args, preview }),
  };
}

/** A store that counts its writes, and fails them on request. */
export function watchedStore() {
  const inner = memorySimulationStore();
  const store = {
    writes: 0,
    failing: false,
    load: inner.load,
    async write(batch) {
      store.writes++;
      await new Promise((resolve) => setTimeout(resolve));
      if (store.failing) throw new Error("the disk is full");
      await inner.write(batch);
    },
  };
  return store;
}

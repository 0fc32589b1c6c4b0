// What every implementation of the provider port must do, whatever lies between it and the engine.
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { containsSecret, type Properties, reveal, secret, UNKNOWN } from "../../src/model/values.ts";
import type { Capabilities, Provider } from "../../src/ports/provider.ts";

/** A resource type that the provider serves. Its outputs must repeat `updatable` and `replacing`. */
export interface Sample {
  readonly type: string;
  readonly inputs: Properties;
  /** A text input that changes in place. */
  readonly updatable: string;
  /** A text input that forces a replacement. */
  readonly replacing: string;
  /** An input without which Check fails. */
  readonly required: string;
  /** The provider takes no secrets and makes no previews. */
  readonly plain?: boolean;
}

/** For any way of reaching the simulation. */
const DEMO_SAMPLE: Sample = {
  type: "demo:index:DnsRecord",
  inputs: { name: "www", target: "203.0.113.1" },
  updatable: "target",
  replacing: "name",
  required: "target",
};

export const RUN = {
  organization: "organization",
  project: "shop",
  stack: "dev",
  config: {},
  preview: false,
  parallel: 32,
};

/** `open` gives a provider that is not yet configured, over a cloud that is empty. */
export function describeProviderContract(name: string, open: () => Promise<Provider>, sample = DEMO_SAMPLE): void {
  const { type, updatable, replacing, required } = sample;
  const urnOf = (resource: string) => `urn:pulumi:dev::shop::${type}::${resource}`;
  const urn = urnOf("one");
  const randomSeed = btoa("0123456789abcdef0123456789abcdef");
  const change = () => ({ timeout: 0, operationId: crypto.randomUUID() });

  describe(`the provider contract: ${name}`, () => {
    let provider: Provider;
    let capabilities: Capabilities;

    beforeEach(async () => {
      provider = await open();
      const providerUrn = `urn:pulumi:dev::shop::pulumi:providers:${type.split(":")[0]}::default`;
      capabilities = await provider.configure({ urn: providerUrn, id: "provider-id", args: {} });
    });
    afterEach(() => provider.close?.());

    async function make(overrides: Properties = {}, at = urn) {
      const { inputs } = await provider.check({
        urn: at,
        olds: {},
        news: { ...sample.inputs, ...overrides },
        randomSeed,
      });
      const { id, outputs } = await provider.create({ urn: at, inputs, preview: false, ...change() });
      return { urn: at, id, oldInputs: inputs, oldOutputs: outputs };
    }
    type Made = Awaited<ReturnType<typeof make>>;
    const edited = (made: Made, edits: Properties) => ({
      ...made,
      news: { ...made.oldInputs, ...edits },
      ignoreChanges: [],
    });
    const refresh = (made: Made) =>
      provider.read({ urn: made.urn, id: made.id, inputs: made.oldInputs, outputs: made.oldOutputs });

    test("Check passes good inputs, and is stable when given its own answer", async () => {
      const first = await provider.check({ urn, olds: {}, news: sample.inputs, randomSeed });
      expect(first.failures ?? []).toEqual([]);
      expect(first.inputs).toMatchObject(sample.inputs);
      const second = await provider.check({ urn, olds: first.inputs, news: sample.inputs, randomSeed });
      expect(second.inputs).toEqual(first.inputs);
    });

    test("Check names a missing input, and lets an unknown one through", async () => {
      const { [required]: _, ...news } = sample.inputs;
      const missing = await provider.check({ urn, olds: {}, news, randomSeed });
      expect(missing.failures?.map((failure) => failure.property)).toEqual([required]);
      const unknown = await provider.check({ urn, olds: {}, news: { ...news, [required]: UNKNOWN }, randomSeed });
      expect(unknown.failures ?? []).toEqual([]);
      expect(unknown.inputs[required]).toBe(UNKNOWN);
    });

    test("what Create made is what Read finds", async () => {
      const made = await make({ [updatable]: 'ünï "q" \\ 雲 \n' });
      expect(made.id).not.toBe("");
      expect(made.oldOutputs[updatable]).toBe('ünï "q" \\ 雲 \n');
      expect(await refresh(made)).toMatchObject({ id: made.id, outputs: made.oldOutputs });
    });

    test("Diff tells no change from an update from a replacement", async () => {
      const made = await make();
      expect((await provider.diff(edited(made, {}))).changes).toBe("none");
      const update = await provider.diff(edited(made, { [updatable]: "other" }));
      expect([update.changes, update.replaces ?? []]).toEqual(["some", []]);
      for (const value of ["other", UNKNOWN]) {
        const replacement = await provider.diff(edited(made, { [replacing]: value }));
        expect([replacement.changes, replacement.replaces]).toEqual(["some", [replacing]]);
      }
    });

    test("Update changes the object, and keeps its ID", async () => {
      const made = await make();
      const request = edited(made, { [updatable]: "other" });
      const { outputs } = await provider.update({ ...request, preview: false, ...change() });
      expect(outputs[updatable]).toBe("other");
      expect(await refresh(made)).toMatchObject({ id: made.id, outputs: { [updatable]: "other" } });
    });

    test("after Delete, Read finds nothing and Update rejects", async () => {
      const made = await make();
      await provider.delete({ ...made, ...change() });
      expect(await refresh(made)).toBeUndefined();
      const request = { ...edited(made, { [updatable]: "other" }), preview: false, ...change() };
      await expect(provider.update(request)).rejects.toMatchObject({ code: "provider-failed" });
    });

    test("calls may overlap", async () => {
      const names = Array.from({ length: 20 }, (_, index) => `n${index}`);
      const made = await Promise.all(names.map((each) => make({ [replacing]: each }, urnOf(each))));
      expect(new Set(made.map(({ id }) => id)).size).toBe(names.length);
      expect((await Promise.all(made.map(refresh))).map((found) => found?.outputs[replacing])).toEqual(names);
    });

    if (sample.plain) return;

    test("a preview changes nothing", async () => {
      expect(capabilities.supportsPreview).toBe(true);
      const preview = { preview: true, timeout: 0, operationId: "" };
      const planned = await provider.create({ urn, inputs: { ...sample.inputs, [updatable]: UNKNOWN }, ...preview });
      expect([planned.id, planned.outputs[updatable]]).toEqual(["", UNKNOWN]);
      const made = await make();
      const { outputs } = await provider.update({ ...edited(made, { [updatable]: "other" }), ...preview });
      expect(outputs[updatable]).toBe("other");
      expect((await refresh(made))?.outputs).toEqual(made.oldOutputs);
    });

    test("a secret input stays secret", async () => {
      expect(capabilities.acceptSecrets).toBe(true);
      const made = await make({ [updatable]: secret("hunter2") });
      for (const value of [
        made.oldInputs[updatable],
        made.oldOutputs[updatable],
        (await refresh(made))?.outputs[updatable],
      ]) {
        expect([containsSecret(value), reveal(value ?? null)]).toEqual([true, "hunter2"]);
      }
    });
  });
}

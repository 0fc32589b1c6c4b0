import { onTestFinished } from "vitest";
import { pluginHost } from "../../src/node/plugins/host.ts";
import { RUN } from "../gateway/support.ts";
import { NOTE, startStandIn } from "./stand-in.ts";

export const urn = `urn:pulumi:dev::shop::${NOTE}::one`;
export const providerUrn = "urn:pulumi:dev::shop::pulumi:providers:notes::default";
export const CHANGE = { urn, preview: false, timeout: 0, operationId: "1" };

export function hostOf(options) {
  const host = pluginHost(options);
  onTestFinished(host.close);
  return host;
}

/** The stand-in behind the provider port, configured. */
export async function openNotes(protocol = 6, options = {}) {
  const standIn = await startStandIn(protocol, options);
  const logged = [];
  const host = hostOf({ terraform: { notes: standIn.path } });
  const provider = await host.load({ name: "notes" }, RUN, (diagnostic) => logged.push(diagnostic));
  await provider.configure({ urn: providerUrn, id: "1", args: {} });
  const check = (news, olds = {}, more = {}) => provider.check({ urn, olds, news, randomSeed: "seed", ...more });

  /** An object, and the requests for changing its inputs to the same with `edits`. */
  async function make(news, more = {}) {
    const { inputs } = await check({ title: "a", ...news });
    const { id, outputs } = await provider.create({ ...CHANGE, inputs, ...more });
    const edited = (edits = {}, ignoreChanges = []) => {
      return { ...CHANGE, id, oldInputs: inputs, oldOutputs: outputs, news: { ...inputs, ...edits }, ignoreChanges };
    };
    return { id, inputs, outputs, edited };
  }
  return { standIn, provider, logged, check, make };
}

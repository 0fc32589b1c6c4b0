import { reveal } from "../../../src/model/values.ts";

/** The policy pack `guard` 1.0.0: what each of a run's `policies` says of one resource. */
export const policyPack = (policies) => {
  const applicable = (type) => (type.startsWith("test:") ? policies : []);
  return {
    name: "guard",
    version: "1.0.0",
    remediate: ({ type, properties }) =>
      applicable(type)
        .filter((p) => p.level === "remediate" && reveal(properties[p.property]) === p.forbids)
        .slice(0, 1)
        .map((p) => ({ policy: p.name, properties: { ...properties, [p.property]: p.becomes } })),
    analyze: ({ type, properties }) =>
      applicable(type)
        .filter((p) => p.property && reveal(properties[p.property]) === p.forbids)
        .map((p) => ({ policy: p.name, level: p.level, message: p.name })),
    analyzeStack: (resources) =>
      policies
        .filter((p) => resources.filter((r) => r.type.startsWith("test:")).length > p.maxResources)
        .map((p) => ({ policy: p.name, level: p.level, message: p.name })),
  };
};

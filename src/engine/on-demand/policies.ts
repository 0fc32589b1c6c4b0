// Asks the run's policy packs, and reports what they say.
import { messageOf, StackstepError } from "../../model/errors.ts";
import type { ResourceState } from "../../model/resource.ts";
import { makeUrn, nameOf, STACK_TYPE } from "../../model/urn.ts";
import type { Properties } from "../../model/values.ts";
import { aliasUrns } from "../../plan/identity.ts";
import type { Goal } from "../../plan/steps.ts";
import type { PolicyPack, PolicyResource, Violation } from "../../ports/policy.ts";
import { answeredProperties } from "../providers/answers.ts";
import type { Run } from "../run.ts";

export type PolicyNeeds = Pick<Run, "policies" | "ledger" | "providers" | "reporter" | "outcome">;

/** All remediations come before any analysis, so that nothing is changed after it was judged. */
export async function applyPolicies(
  run: PolicyNeeds,
  goal: Goal,
  checked: Properties,
): Promise<{ inputs: Properties; violated: boolean }> {
  const { urn } = goal.state;
  const packs = run.policies;
  let inputs = checked;
  for (const pack of packs) {
    const remediations = await consult(pack, () => pack.remediate?.(subject(run, goal.state, inputs, goal)));
    for (const { policy, properties, diagnostic } of remediations) {
      if (diagnostic) report(run, pack, { policy, level: "advisory", message: diagnostic }, urn);
      if (diagnostic || !properties) continue;
      const after = answeredProperties("Remediate", properties);
      run.reporter.redactor.learn(after);
      run.reporter.emit({ kind: "policy-remediation", ...origin(pack, policy, urn), before: inputs, after });
      inputs = properties;
    }
    if (pack.remediate) summarize(run, pack, "remediate", remediations, (it) => it.properties || it.diagnostic, urn);
  }
  let violated = false;
  for (const [pack, violations] of await consultAll(packs, (it) =>
    it.analyze?.(subject(run, goal.state, inputs, goal)),
  )) {
    for (const violation of violations) violated = report(run, pack, violation, urn) || violated;
    if (pack.analyze) summarize(run, pack, "analyze", violations, applies, urn);
  }
  return { inputs, violated };
}

/** The policies see the whole stack as the run has left it, untargeted resources too. */
export async function analyzeStack(run: PolicyNeeds & Pick<Run, "recorder">): Promise<void> {
  const packs = run.policies.filter((pack) => pack.analyzeStack);
  if (packs.length === 0) return;
  const managed = run.recorder.state.snapshot().resources.filter((resource) => !resource.delete && !resource.external);
  const resources = managed.map((state) => subject(run, state, state.outputs, run.ledger.visits.get(state.urn)?.goal));
  const urns = new Set(resources.map(({ urn }) => urn));
  const { stack, project } = run.ledger.scope;
  const root = makeUrn(stack, project, STACK_TYPE, `${project}-${stack}`);
  for (const [pack, violations] of await consultAll(packs, (it) => it.analyzeStack?.(resources))) {
    for (const violation of violations)
      report(run, pack, violation, violation.urn && urns.has(violation.urn) ? violation.urn : root);
    summarize(run, pack, "stack", violations, applies);
  }
}

const applies = ({ level }: Violation) => level !== "disabled";

function summarize<Finding extends { readonly policy: string }>(
  { reporter }: PolicyNeeds,
  { name: pack, version: packVersion = "", policyNames }: PolicyPack,
  stage: "remediate" | "analyze" | "stack",
  findings: readonly Finding[],
  hasFailed: (finding: Finding) => unknown,
  urn?: string,
): void {
  const namesIn = (some: readonly Finding[]) => new Set(some.map(({ policy }) => policy));
  const mentioned = namesIn(findings);
  const passed = (policyNames?.[urn ? "resource" : "stack"] ?? []).filter((name) => !mentioned.has(name)).sort();
  const failed = [...namesIn(findings.filter(hasFailed))].sort();
  reporter.emit({ kind: `policy-${stage}-summary`, urn, pack, packVersion, passed, failed });
}

/** Asks them side by side, and gives the answers in the packs' order. */
const consultAll = (packs: readonly PolicyPack[], question: (pack: PolicyPack) => Answer<Violation>) =>
  Promise.all(packs.map(async (pack) => [pack, await consult(pack, () => question(pack))] as const));

type Answer<T> = readonly T[] | Promise<readonly T[]> | undefined;

async function consult<T>(pack: PolicyPack, question: () => Answer<T>): Promise<readonly T[]> {
  try {
    return [...((await question()) ?? [])];
  } catch (cause) {
    throw new StackstepError("policy-violation", `The policy pack ${pack.name} failed: ${messageOf(cause)}`, { cause });
  }
}

const origin = ({ name, version }: PolicyPack, policy: string, urn: string) => ({
  urn,
  policy,
  pack: name,
  packVersion: version ?? "",
});

/** Returns whether the violation fails the run. */
function report(run: PolicyNeeds, pack: PolicyPack, violation: Violation, urn: string): boolean {
  const { policy, level, message } = violation;
  if (level === "disabled") return false;
  const mandatory = level !== "advisory";
  const { reporter } = run;
  const text = reporter.text(message ?? "");
  const shown = mandatory ? "mandatory" : level;
  reporter.emit({
    kind: "policy-violation",
    ...origin(pack, policy, urn),
    level: shown,
    message: text,
    severity: violation.severity,
  });
  const range = run.ledger.visits.get(urn)?.goal.source?.range;
  const summary = `${nameOf(urn)} violates the policy "${policy}" (${pack.name}): ${text}`;
  const severity = mandatory ? "error" : "warning";
  reporter.diagnostics.push({ severity, code: "policy-violation", urn, range, message: summary });
  if (mandatory) run.outcome.fail("error");
  return mandatory;
}

function subject(
  run: PolicyNeeds,
  state: ResourceState,
  properties: Properties,
  goal: Goal | undefined,
): PolicyResource {
  const { urn, type, parent, dependencies = [], propertyDependencies = {} } = state;
  const { protect = false, ignoreChanges = [], additionalSecretOutputs = [], customTimeouts = {} } = state;
  const aliases = goal ? aliasUrns(run.ledger, goal) : [];
  const options = {
    protect,
    ignoreChanges,
    deleteBeforeReplace: goal?.deleteBeforeReplace,
    additionalSecretOutputs,
    aliases,
    customTimeouts,
    parent,
  };
  const used = state.provider ? run.providers.stateOf(state.provider) : undefined;
  const provider = used && { urn: used.urn, type: used.type, name: nameOf(used.urn), properties: used.inputs };
  return { urn, type, name: nameOf(urn), properties, options, provider, parent, dependencies, propertyDependencies };
}

// A plan with the indexes that its views need.
import { addTo } from "../../graph/order.ts";
import type { ResourceChange } from "../../model/changes.ts";
import type { Diagnostic } from "../../model/source.ts";
import { explainer } from "../../plan/explain.ts";
import { type Group, groupOf, withoutUrns } from "../wording.ts";

export type Plan = Readonly<ReturnType<typeof indexPlan>>;

/** A message is shown beside its resource's name. */
function withoutUrn(diagnostic: Diagnostic): Diagnostic {
  const { urn, message, code } = diagnostic;
  if (!code && !(urn && message.includes(urn))) return diagnostic;
  return {
    ...diagnostic,
    message: withoutUrns(message.startsWith(`${urn}: `) ? message.replace(`${urn}: `, "") : message),
  };
}

export function indexPlan(
  changes: readonly ResourceChange[],
  diagnostics: readonly Diagnostic[],
  ended: boolean,
  statuses?: ReadonlyMap<string, string>,
) {
  const messages = diagnostics.map(withoutUrn);
  const byUrn = new Map<string | undefined, ResourceChange>();
  const counts = new Map<Group, number>();
  for (const change of changes) {
    byUrn.set(change.urn, change);
    const group = groupOf(change);
    counts.set(group, (counts.get(group) ?? 0) + 1);
  }
  const byResource = new Map<string, Diagnostic[]>();
  for (const message of messages) if (message.urn) addTo(byResource, message.urn, message);
  const first = (urn: string, severity: string) =>
    byResource.get(urn)?.find((message) => message.severity === severity);
  let explain: ReturnType<typeof explainer> | undefined;
  return {
    changes,
    messages,
    /** No more events will come. */
    ended,
    counts,
    get: (urn: string | undefined) => byUrn.get(urn),
    explain(urn: string) {
      explain ??= explainer(changes);
      return byUrn.get(urn)?.reason ? explain(urn) : [];
    },
    /** What its provider is doing now. */
    statusOf: (urn: string) => statuses?.get(urn),
    messagesOf: (urn: string) => byResource.get(urn) ?? [],
    /** The resource's first error, or else its first warning. */
    problemOf: (urn: string) => first(urn, "error") ?? first(urn, "warning"),
  };
}

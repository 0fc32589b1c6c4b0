// A plan with the indexes that its views need.
import { addTo } from "../../graph/order.ts";
import type { ResourceChange } from "../../model/changes.ts";
import type { Diagnostic } from "../../model/source.ts";
import { explainer } from "../../plan/explain.ts";
import { type Group, groupOf, shortName } from "../wording.ts";

export interface Plan {
  readonly changes: readonly ResourceChange[];
  readonly messages: readonly Diagnostic[];
  /** No more events will come. */
  readonly ended: boolean;
  readonly counts: ReadonlyMap<Group, number>;
  get(urn: string | undefined): ResourceChange | undefined;
  explain(urn: string): readonly { readonly urn: string; readonly text: string }[];
  messagesOf(urn: string): readonly Diagnostic[];
  /** The resource's first error, or else its first warning. */
  problemOf(urn: string): Diagnostic | undefined;
}

/** A message is shown beside its resource's name, where the URN in its text would only push the rest out of sight. */
function withoutUrn(diagnostic: Diagnostic): Diagnostic {
  const { urn, message } = diagnostic;
  if (!urn || !message.includes(urn)) return diagnostic;
  const text = message.startsWith(`${urn}: `) ? message.slice(urn.length + 2) : message;
  return { ...diagnostic, message: text.replaceAll(urn, () => shortName(urn)) };
}

export function indexPlan(
  changes: readonly ResourceChange[],
  diagnostics: readonly Diagnostic[],
  ended: boolean,
): Plan {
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
  let explain: Plan["explain"] | undefined;
  return {
    changes,
    messages,
    ended,
    counts,
    get: (urn) => byUrn.get(urn),
    explain(urn) {
      explain ??= explainer(changes);
      return byUrn.get(urn)?.reason ? explain(urn) : [];
    },
    messagesOf: (urn) => byResource.get(urn) ?? [],
    problemOf: (urn) => first(urn, "error") ?? first(urn, "warning"),
  };
}

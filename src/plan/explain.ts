// Reasons in plain words, and the chain from a resource back to its root cause.
import { deletesLeftover, type ResourceChange } from "../model/changes.ts";
import { type Cause, isSkip, type Reason } from "../model/reasons.ts";
import { nameOf, STACK_TYPE } from "../model/urn.ts";

export interface ReasonLink {
  readonly urn: string;
  /** One or more sentences. Names are in `backticks`. */
  readonly text: string;
}

const code = (text: string) => `\`${text}\``;
const named = (urn: string) => code(nameOf(urn));
const list = (items: readonly string[]) =>
  items.length > 4
    ? `${items.slice(0, 3).join(", ")} and ${items.length - 3} more`
    : items.join(", ").replace(/, (?=[^,]*$)/, " and ");

/** Returns a function that gives a resource's chain of reasons, itself first and the root cause last. */
export function explainer(changes: readonly ResourceChange[]): (urn: string) => ReasonLink[] {
  const byUrn = new Map(changes.map((change) => [change.urn, change]));
  return (urn) => {
    const chain = new Map<string, ReasonLink>();
    for (let change = byUrn.get(urn); change?.reason && !chain.has(change.urn); ) {
      chain.set(change.urn, { urn: change.urn, text: sentences(change, change.reason) });
      change = upstreamOf(change.reason)
        .map((cause) => byUrn.get(cause))
        .find((cause) => cause && cause.reason?.kind !== "unchanged");
    }
    return [...chain.values()];
  };
}

/** The resources that a reason blames. None for a root cause. */
export function upstreamOf(reason: Reason): string[] {
  if ("urn" in reason) return [reason.urn];
  return "causes" in reason ? reason.causes.flatMap(({ from }) => from.map(({ urn }) => urn)) : [];
}

const VERBS: Record<ResourceChange["op"], string> = {
  same: "is left as it is",
  create: "is created",
  update: "is updated",
  replace: "is replaced",
  delete: "is deleted",
  read: "is read",
  discard: "is forgotten",
  import: "is imported",
  refresh: "is refreshed",
};

const ORDERS = {
  option: "The old one is deleted first because of its `deleteBeforeReplace` option.",
  provider: "The old one is deleted first because its provider cannot have both at once.",
  name: "The old one is deleted first because `pulumi:autonaming` leaves nothing random in its name.",
  cascade: "It is deleted first, so that nothing uses that resource when it goes.",
};

const KEPT = {
  retainOnDelete: "Its object is left in place because of `retainOnDelete`.",
  deletedWith: "Its provider is not called, because it goes with the resource named in `deletedWith`.",
};

function firstSentence(change: ResourceChange, reason: Reason): string {
  const { name, op, certainty, stateDiff, steps } = change;
  if (reason.kind === "refresh") return `${code(name)} ${refreshed(change)}`;
  if (reason.kind === "pending-delete") {
    const verb = VERBS[steps.includes("discard-replaced") ? "discard" : "delete"];
    return `The old object of ${code(name)} ${verb} because ${because(reason)}`;
  }
  if (reason.kind === "unchanged" && stateDiff)
    return `${code(name)} changes only in the state, which records its new ${recorded(change)}`;
  const verb = isSkip(reason) ? "is skipped" : certainty === "may" ? "may be replaced" : VERBS[op];
  return `${code(name)} ${verb} because ${because(reason)}`;
}

function recorded({ type, stateDiff = [] }: ResourceChange): string {
  if (type === STACK_TYPE) return "outputs";
  return list(stateDiff.map(({ path }) => (path === "(urn)" ? "URN, by its alias" : code(path.slice(1, -1)))));
}

function sentences(change: ResourceChange, reason: Reason): string {
  return [
    `${firstSentence(change, reason)}.`,
    reason.kind !== "pending-delete" &&
      deletesLeftover(change) &&
      "The old object that an earlier run replaced goes too.",
    reason.deleteFirst && ORDERS[reason.fixedName ? "name" : reason.deleteFirst],
    reason.kind === "refresh" && reason.requested && "Its provider asks for it to be read before every update.",
    reason.kept && KEPT[reason.kept],
    change.ignored?.length && `Changes to ${list(change.ignored.map(code))} are ignored.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function refreshed({ op }: ResourceChange): string {
  if (op === "delete") return "leaves the state because its provider no longer finds it";
  return op === "update" ? "changes in the state because its provider found it changed" : "is as the state records it";
}

function because(reason: Reason): string {
  switch (reason.kind) {
    case "new":
      return "it is not in the state";
    case "removed":
      return "it is no longer in the program";
    case "destroy":
      return "the stack is being destroyed";
    case "unchanged":
      return "nothing changed";
    case "inputs-changed":
      return causes(reason.causes) + (reason.guessed ? "; the simulation guesses that no replacement is needed" : "");
    case "replacing-inputs-changed": {
      const provider = reason.guessed
        ? "the simulation guesses cannot change in place"
        : `its provider cannot ${reason.uncertain && reason.causes.some(({ unknown }) => !unknown) ? "always " : ""}change in place`;
      const rule = reason.by === "provider" ? provider : "`replaceOnChanges` covers";
      return `${causes(reason.causes)}; ${reason.causes.length > 1 ? "those are properties" : "that is a property"} that ${rule}`;
    }
    case "drifted":
      return reason.paths.length > 0
        ? `its provider finds that ${list(reason.paths.map(code))} no longer matches the program`
        : "its provider cannot tell that it is unchanged";
    case "provider-changed":
      return `its provider ${named(reason.urn)} cannot manage the old object`;
    case "replace-requested":
      return "you asked for that";
    case "tainted":
      return "it is tainted";
    case "trigger-changed":
      return `its \`replacementTrigger\` ${reason.uncertain ? "is unknown" : "changed"}`;
    case "replaced-with":
      return `it goes with ${named(reason.urn)}, which is replaced`;
    case "cascade":
      return `${list(reason.paths.map(code))} comes from ${named(reason.urn)}, which is deleted before it is replaced`;
    case "pending-replacement":
      return "an earlier run deleted it and did not make it again";
    case "pending-delete":
      return "an earlier run replaced it and did not get that far";
    case "init-errors":
      return `it did not become healthy last time (${reason.errors.join("; ")})`;
    case "import":
      return `the program imports the object ${code(reason.id)}`;
    case "read":
      return "the program reads an existing object by its ID";
    case "taken-over":
      return "the program only read it before, and now manages it";
    case "relinquished":
      return "the program managed it before, and now only reads it";
    case "refresh":
      return "the stack is being refreshed";
    case "not-deployed":
      return "it is not in the state, and this run creates nothing";
    case "not-targeted":
      return "it is left out of this run";
    case "dependent-of-target":
      return `it depends on ${named(reason.urn)}, which is deleted`;
    case "dependency-failed":
      return `it needs ${named(reason.urn)}, which did not succeed`;
  }
}

function causes(all: readonly Cause[]): string {
  const edited = all.filter(({ from, unknown }) => from.length === 0 && !unknown).map(({ path }) => code(path));
  const inherited = all.flatMap(({ path, from: [source], unknown }) => {
    if (!source) return unknown ? `${code(path)} is unknown` : [];
    const output = source.output ? code(`${nameOf(source.urn)}.${source.output}`) : named(source.urn);
    return `${code(path)} comes from ${output}, which ${unknown ? "is unknown until it is deployed" : "changed"}`;
  });
  const more = inherited.length > 3 ? [`${inherited.length - 3} more inputs follow other resources`] : [];
  return [...(edited.length > 0 ? [`you changed ${list(edited)}`] : []), ...inherited.slice(0, 3), ...more].join(
    ", and ",
  );
}

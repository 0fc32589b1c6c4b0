// What happens at a moment of a run, in plain words. Names stand in backticks.

import { type Edit, type JournalEntry, type Properties, parseUrn, type Snapshot } from "stackstep";
import { STACK_TYPE } from "../../session/names.ts";
import type { Recording } from "./recorder.ts";
import type { Call } from "./timeline.ts";

export interface Narration {
  readonly kind: "run" | "call" | "answer" | "journal";
  /** For the list of moments. */
  readonly title: string;
  readonly text: string;
  readonly failed?: boolean;
  /** What was sent, answered or written. */
  readonly data?: Properties | undefined;
}

function who(urn: string | undefined): string {
  if (!urn?.startsWith("urn:pulumi:")) return urn ? `\`${urn}\`` : "a resource";
  const { name, type } = parseUrn(urn);
  if (type === STACK_TYPE) return "the stack";
  const provided = /^pulumi:providers:(.*)/.exec(type)?.[1];
  return provided && name.startsWith("default") ? `the \`${provided}\` provider` : `\`${name}\``;
}

/** A function's call names a token, and no resource. */
const subjectOf = ({ urn, request }: Call) => urn || (typeof request.token === "string" ? request.token : "");

const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
const listed = (value: unknown) =>
  Array.isArray(value) ? [...new Set(value)].map((key) => `\`${key}\``).join(", ") : "";

const QUESTIONS: Readonly<Record<string, (name: string) => string>> = {
  checkconfig: (name) => `The engine asks ${name} whether its configuration is valid.`,
  diffconfig: (name) => `The engine asks ${name} whether its new configuration can go on managing the same objects.`,
  configure: (name) => `The engine hands ${name} its configuration.`,
  check: (name) => `The engine asks the provider whether the inputs of ${name} are valid, and for their defaults.`,
  diff: (name) => `The engine asks the provider how the new inputs of ${name} differ from the state.`,
  create: (name) => `The engine asks the provider to create ${name}. The cloud has not changed yet.`,
  update: (name) => `The engine asks the provider to update ${name} in place.`,
  delete: (name) => `The engine asks the provider to delete the object of ${name}.`,
  read: (name) => `The engine asks the provider what ${name} really looks like.`,
};

function answerText({ method, urn }: Call, answer: Properties | undefined): [brief: string, text: string] {
  const name = who(urn);
  const unrecorded = "The journal does not know yet.";
  switch (method.toLowerCase()) {
    case "check":
    case "checkconfig":
      return Array.isArray(answer?.failures) && answer.failures.length > 0
        ? ["not valid", `The provider refuses the inputs of ${name}.`]
        : ["valid", `The provider accepts the inputs of ${name}, and returns them with defaults filled in.`];
    case "diff":
    case "diffconfig":
      return diffText(name, answer ?? {});
    case "create":
      return [`made \`${answer?.id}\``, `${capital(name)} now exists in the cloud as \`${answer?.id}\`. ${unrecorded}`];
    case "update":
      return ["updated", `The cloud has changed ${name}. ${unrecorded}`];
    case "delete":
      return ["deleted", `The object of ${name} is gone from the cloud. ${unrecorded}`];
    case "read":
      return answer?.id
        ? ["found", `The provider reports ${name} as it is in the cloud.`]
        : ["not found", `The cloud has no object for ${name}.`];
    default:
      return ["done", `The provider has answered ${capital(method)}.`];
  }
}

function diffText(name: string, answer: Properties): [brief: string, text: string] {
  if (answer.changes === "none") return ["no change", `The provider finds nothing to change in ${name}.`];
  if (answer.changes !== "some")
    return ["cannot tell", "The provider cannot tell, so the engine compares the inputs itself."];
  const replacing = listed(answer.replaces);
  if (!replacing)
    return ["update", `The provider can change ${listed(answer.diffs) || "what differs"} of ${name} in place.`];
  const order = answer.deleteBeforeReplace ? ", and the old object must go first" : "";
  return [
    `replace for ${replacing}`,
    `The provider cannot change ${replacing} in place, so ${name} needs a new object${order}.`,
  ];
}

function editText(edit: Edit, before: Snapshot): string {
  if (edit.kind === "rename") return `${who(edit.from)} is now called ${who(edit.to)}`;
  const key = "key" in edit ? edit.key : edit.resource.key;
  const old = before.resources.find((resource) => resource.key === key);
  if (!("resource" in edit))
    return edit.kind === "keep"
      ? `${who(old?.urn)} is unchanged`
      : `${old?.delete || old?.pendingReplacement ? "the old " : ""}${who(old?.urn)} leaves the state`;
  const { urn, delete: condemned, pendingReplacement } = edit.resource;
  if (condemned) return `the old ${who(urn)} is marked for deletion`;
  if (pendingReplacement) return `${who(urn)} is gone, and must be made again`;
  return old ? `${who(urn)} is recorded as it is now` : `${who(urn)} enters the state`;
}

function journalText(entry: JournalEntry, before: Snapshot): Omit<Narration, "kind"> {
  if (entry.kind === "rebase")
    return { title: "A new run", text: "The journal marks the state as the base of this run." };
  if (entry.kind === "intent") {
    const { type, resource } = entry.operation;
    const text = `Before it calls the provider, the engine writes down that it is ${type} ${who(resource.urn)}. If it dies now, the next run knows where to look.`;
    return { title: `Intent: ${type} ${who(resource.urn)}`, text, data: resource.inputs };
  }
  const edits = entry.edits.map((edit) => editText(edit, before)).join("; ") || "nothing changed";
  const written = entry.edits.find((edit) => edit.kind === "put")?.resource;
  const text = `The journal records that ${edits}.${entry.settles ? " The operation is no longer pending." : ""}`;
  return { title: capital(edits), text, data: written?.outputs };
}

const ENDINGS = {
  succeeded: ["Succeeded", "The run succeeded. Scrub back to see how it went."],
  failed: ["Failed", "The run failed. The state keeps all that was done before the failure."],
  cancelled: ["Cancelled", "The run was cancelled. Every call that it began was finished and recorded."],
  interrupted: ["Plug pulled", "The engine died. All that it knows now is what the journal held."],
} as const;

export function narrate({ timeline, run }: Recording, index: number): Narration {
  const { inspection, call } = timeline.moments[index] ?? {};
  const before = timeline.moments[index - 1]?.snapshot;
  if (!before) return { kind: "run", title: "Before the run", text: "This is how things stood before the run." };
  if (!inspection) {
    const [title, text] = ENDINGS[run.status ?? "succeeded"];
    return { kind: "run", title, text, failed: run.status !== "succeeded" };
  }
  if (inspection.kind === "journal") return { kind: "journal", ...journalText(inspection.entry, before) };
  if (inspection.kind === "call") {
    const { method, request } = inspection;
    const urn = subjectOf(inspection);
    const text = QUESTIONS[method.toLowerCase()]?.(who(urn)) ?? `The engine calls ${capital(method)} for ${who(urn)}.`;
    return { kind: "call", title: `${capital(method)} ${who(urn)}`, text, data: request };
  }
  const method = capital(call?.method ?? "The call");
  if (inspection.error !== undefined || !call)
    return { kind: "answer", title: `${method} failed`, text: `${method} failed: ${inspection.error}`, failed: true };
  const [brief, text] = answerText(call, inspection.answer);
  return { kind: "answer", title: `${method} ${who(subjectOf(call))}: ${brief}`, text, data: inspection.answer };
}

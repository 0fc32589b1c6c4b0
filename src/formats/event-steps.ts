// Step metadata in Pulumi's JSON events. What only Stackstep knows is in a `stackstep` object beside Pulumi's fields.
import type { Cause, Reason, Why } from "../model/reasons.ts";
import type { ResourceState } from "../model/resource.ts";
import type { ResourceSource, SourcePosition, SourceRange } from "../model/source.ts";
import { DIFF_KINDS, type PropertyDiff, STEP_OPS, type StepReport } from "../model/steps.ts";
import type { Properties } from "../model/values.ts";
import {
  type Codec,
  flag,
  listOf,
  mapOf,
  name,
  nullable,
  number,
  object,
  omitEmpty,
  oneOf,
  optional,
  orAbsent,
  record,
  text,
  within,
} from "./codec.ts";
import { propertyDependencies, strings } from "./resources.ts";

/** Joins Pulumi's fields, and ours under `stackstep`, into one model object. */
export function withOwnFields<T extends object>(theirs: Codec<T>, ours: Codec<Partial<T>>): Codec<T> {
  type Extended = { readonly extra?: Properties | undefined };
  return {
    read(raw) {
      const { stackstep, ...rest } = object.read(raw);
      const model: T & Extended = theirs.read(raw && rest);
      if (stackstep === undefined) return model;
      const { extra, ...fields }: Partial<T> & Extended = within("stackstep", () => ours.read(stackstep));
      return { ...model, ...fields, ...(extra && { extra: { ...model.extra, stackstep: extra } }) };
    },
    write(model: T & Extended) {
      const { stackstep: extra, ...rest } = model.extra ?? {};
      const stackstep = omitEmpty(object).write(ours.write({ ...model, extra }) as Properties);
      return { ...(theirs.write({ ...model, extra: rest }) as Properties), ...(stackstep && { stackstep }) };
    },
  };
}

const position = record<SourcePosition>({ line: number, column: number, offset: number });
export const range = record<SourceRange>({ file: optional(text), start: position, end: position });

const origin = record<Cause["from"][number]>({ urn: name, output: optional(text) });
const causes = listOf(record<Cause>({ path: text, unknown: optional(flag), from: listOf(origin) }));
const texts = listOf(text);
type ReasonFields = Readonly<Record<string, Codec<unknown>>>;
const REASON_FIELDS: Partial<Record<Why["kind"], ReasonFields>> = {
  "inputs-changed": { causes },
  "replacing-inputs-changed": { causes },
  "trigger-changed": { causes },
  drifted: { paths: texts },
  cascade: { urn: name, paths: texts },
  "init-errors": { errors: texts },
  "provider-changed": { urn: name },
  "replaced-with": { urn: name },
  "dependent-of-target": { urn: name },
  "dependency-failed": { urn: name },
};

/** A reason is plain JSON already. Reading checks the fields that an explanation follows. */
const reason: Codec<Reason> = {
  read(raw) {
    const source = object.read(raw);
    const kind = within("kind", () => name.read(source.kind)) as Why["kind"];
    const fields = Object.entries(REASON_FIELDS[kind] ?? {});
    const checked = fields.map(([key, codec]) => [key, codec.write(within(key, () => codec.read(source[key])))]);
    return { ...source, ...Object.fromEntries(checked) } as Reason;
  },
  write: (value) => JSON.parse(JSON.stringify(value)),
};

const state = withOwnFields<ResourceState>(
  record<ResourceState>({
    type: text,
    urn: text,
    custom: omitEmpty(flag),
    delete: optional(flag),
    id: orAbsent(text),
    parent: orAbsent(text),
    protect: optional(flag),
    taint: optional(flag),
    external: optional(flag),
    retainOnDelete: optional(flag),
    inputs: object,
    outputs: object,
    provider: orAbsent(text),
    initErrors: strings,
    hideDiff: ["hideDiffs", strings],
  }),
  record<Partial<ResourceState>>({ dependencies: strings, propertyDependencies }),
);

const propertyDiff = record<PropertyDiff>({ kind: ["diffKind", oneOf(DIFF_KINDS)], inputDiff: orAbsent(flag) });

export const stepCodec = withOwnFields<StepReport>(
  record<StepReport>({
    op: oneOf(STEP_OPS),
    urn: name,
    type: text,
    old: nullable(state),
    new: nullable(state),
    keys: strings,
    diffs: strings,
    detailedDiff: nullable(mapOf(propertyDiff)),
    logical: omitEmpty(flag) as Codec<boolean | undefined>,
    provider: orAbsent(text),
  }),
  record<Partial<StepReport>>({
    reason: optional(reason),
    ignored: strings,
    source: omitEmpty(nullable(record<ResourceSource>({ range, properties: optional(mapOf(range)) }))),
  }),
);

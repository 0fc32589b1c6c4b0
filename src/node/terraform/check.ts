// Validates a resource's inputs, and gives it a name if it takes one and has none.
import { createHash } from "node:crypto";
import type { CheckFailure } from "../../model/goal.ts";
import { nameOf } from "../../model/urn.ts";
import { isArray, type Properties } from "../../model/values.ts";
import type { CheckRequest, CheckResult } from "../../ports/provider.ts";
import { toConfig } from "./config.ts";
import { withoutSecrets } from "./problems.ts";
import { withSecrets } from "./properties.ts";
import { type Field, fieldOf, isInput } from "./schema.ts";
import type { Subject } from "./subject.ts";

export const isAutoNamed = (field: Field | undefined): boolean =>
  field?.name === "name" && field.type.kind === "string" && isInput(field);

/** Whether a replacement would get another name. */
export const hasAutomaticName = ({ __defaults }: Properties): boolean =>
  isArray(__defaults) && __defaults.includes("name");

/** How the two frameworks for providers say that an attribute cannot go with another, such as `name_prefix`. */
const CONFLICT = /Conflicting configuration arguments|Invalid (combination of arguments|Attribute Combination)/;

async function validate({ client, member, review }: Subject, news: Properties): Promise<Required<CheckResult>> {
  const inputs = withSecrets(news, member.type) as Properties;
  const { config, failures } = toConfig(news, member.type);
  if (failures.length > 0) return { inputs, failures };
  return { inputs, failures: review(withoutSecrets(await client.validate(member.name, config), news, member.type)) };
}

function automaticName({ urn, olds, randomSeed, autonaming }: CheckRequest): Properties {
  if ((olds.name ?? null) === null && autonaming?.mode === "disable") return {};
  const suffix = createHash("sha256").update(randomSeed).digest("hex").slice(0, 7);
  return { name: olds.name ?? autonaming?.proposedName ?? `${nameOf(urn)}-${suffix}`, __defaults: ["name"] };
}

export async function check(subject: Subject, request: CheckRequest): Promise<CheckResult> {
  const { news } = request;
  const field = fieldOf(subject.member.type, "name");
  if (!isAutoNamed(field) || (news.name ?? null) !== null) return validate(subject, news);
  const named = await validate(subject, { ...news, ...automaticName(request) });
  const conflicts = named.failures?.some(({ reason }) => CONFLICT.test(reason) && /\bname\b/.test(reason));
  if (conflicts && !field?.required) return validate(subject, news);
  const explained = (failure: CheckFailure) =>
    failure.property === "name" && hasAutomaticName(named.inputs)
      ? { ...failure, reason: `${failure.reason}. This name was made from the resource's own: set \`name\`` }
      : failure;
  return { ...named, failures: named.failures?.map(explained) };
}

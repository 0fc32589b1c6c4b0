// Finds the Terraform type behind each of an SDK's types, and puts its answers on the SDK's properties.
// An SDK does not name the Terraform type, so the two are matched by their properties and by their names.
import { mapValues } from "../../src/model/values.ts";
import type { Members } from "../../src/node/terraform/client.ts";
import { isInput, type ObjectType, type Field as TerraformField } from "../../src/node/terraform/schema.ts";
import type { Answers } from "./answers.ts";
import { type Answer, type Fields, type Member, withObjects } from "./model.ts";
import { blockType } from "./slots.ts";

/** What the singular and the plural of a name share, in either's spelling. */
const stem = (name: string) =>
  name
    .toLowerCase()
    .replaceAll("_", "")
    .replace(/[eisy]+$/, "");
const squeezed = (text: string) => text.toLowerCase().replace(/[^a-z\d]/g, "");
const pairsIn = (text: string) => new Set(Array.from(text.slice(1), (letter, index) => text[index] + letter));

function overlap<T>(a: ReadonlySet<T>, b: ReadonlySet<T>): number {
  const shared = [...a].filter((item) => b.has(item)).length;
  return shared / (a.size + b.size - shared || 1);
}

/** Below this share of properties in common, only the same name makes two types one. */
const ALIKE = 0.6;
const RENAMED: Readonly<Record<string, string>> = { "aws:s3/bucketObjectv2:BucketObjectv2": "s3object" };

const stemsOf = (names: readonly string[]) => new Set(names.filter((name) => !/^(id|timeouts)$/.test(name)).map(stem));

/** The Terraform type of each member that has one. */
export function matchTypes(members: readonly Member[], types: Members): Map<Member, string> {
  const candidates = types.names.map((name) => {
    const bare = squeezed(name.slice(name.indexOf("_")));
    const stems = stemsOf(types.schema(name).type.fields.map((field) => field.name));
    return { name, bare, stems, pairs: pairsIn(bare) };
  });
  const claims = members.flatMap((member) => {
    const [pkg, module = "", written = ""] = member.token.split(":");
    const kind = squeezed(written.replace(new RegExp(`^(get|${pkg})`, "i"), ""));
    const whole = RENAMED[member.token] ?? squeezed(module.replace(/^index\/.*|\/.*/, "")) + kind;
    const [stems, pairs] = [stemsOf(Object.keys({ ...member.inputs, ...member.outputs })), pairsIn(whole)];
    const scored = candidates.flatMap((candidate) => {
      const [alike, isSame] = [overlap(stems, candidate.stems), candidate.bare === whole];
      if (alike < ALIKE && !isSame) return [];
      const [spelled, endsAlike] = [overlap(pairs, candidate.pairs), candidate.bare.endsWith(kind)];
      const isPlausible = isSame || endsAlike || spelled >= 0.5 || (alike >= 0.85 && stems.size > 8);
      const score = 2 * alike + spelled + Number(isSame) + Number(endsAlike) / 4;
      return isPlausible ? { member, name: candidate.name, kind, stems, score } : [];
    });
    return scored.sort((a, b) => b.score - a.score).slice(0, 1);
  });
  // An SDK keeps a type under its former tokens too. Any other second claim is of a type that the provider lacks.
  const best = new Map(claims.sort((a, b) => a.score - b.score).map((claim) => [claim.name, claim]));
  const isTrue = ({ name, kind, stems }: (typeof claims)[number]) => {
    const first = best.get(name);
    return first && overlap(stems, first.stems) === 1 && overlap(pairsIn(kind), pairsIn(first.kind)) >= 0.6;
  };
  return new Map(
    claims.filter((claim) => best.get(claim.name) === claim || isTrue(claim)).map(({ member, name }) => [member, name]),
  );
}

/** Most names differ only in form. A few lose a word, as `function_name` does in becoming `name` or `function`. */
function fieldMatcher(names: readonly string[], fields: readonly TerraformField[]): Map<string, TerraformField> {
  const matched = new Map<string, TerraformField>();
  const free = new Set(fields.filter(({ name }) => name !== "id" || names.includes("id")));
  const rules: ((name: string, field: TerraformField) => boolean)[] = [
    (name, field) => name === field.property,
    (name, field) => squeezed(name) === squeezed(field.name),
    (name, field) => stem(name) === stem(field.name),
    // The archive of a function's code.
    (name, field) => name === "code" && field.name === "filename",
    (name, field) => stem(name) === stem(field.name.replace(/_(id|arn|name)s?$/, "")),
    (name, field) => stem(field.name).endsWith(stem(name)) || stem(name).endsWith(stem(field.name)),
    (name, field) => stem(field.name).startsWith(stem(name)) || stem(name).startsWith(stem(field.name)),
  ];
  for (const rule of rules) {
    for (const name of names.filter((each) => !matched.has(each))) {
      const fitting = [...free].filter((each) => rule(name, each));
      const [field, other] = fitting.length > 1 ? fitting.filter(({ required }) => required) : fitting;
      if (!field || other) continue;
      matched.set(name, field);
      free.delete(field);
    }
  }
  return matched;
}

const NEVER: Answer = { on: {} };
const hasSensitive = (type: ObjectType | undefined): boolean =>
  !!type?.fields.some((field) => field.sensitive || hasSensitive(blockType(field)));

function answered(fields: Fields, type: ObjectType, answers: Answers, prefix = ""): Fields {
  const matched = fieldMatcher(Object.keys(fields), type.fields.filter(isInput));
  return mapValues(fields, (field, name) => {
    const twin = matched.get(name);
    if (!twin) return field;
    const [path, block] = [prefix + twin.name, blockType(twin)];
    const found = path === "timeouts" ? { ...NEVER, whole: true } : answers[path];
    const onlyIf = [...matched].find(([, other]) => other.name === found?.onlyIf)?.[0];
    const secret = field.secret || twin.sensitive;
    // A default that is a secret, or is of another type in the SDK, is left out.
    const preset = !secret && typeof found?.default === field.type.kind ? found?.default : undefined;
    // Pulumi's packages sign a description with their own name.
    const answer = found && {
      ...found,
      onlyIf,
      default: preset === "Managed by Terraform" ? "Managed by Pulumi" : preset,
    };
    if (!block || !found || found.whole) return { ...field, secret, answer };
    // What lay too deep to be asked about is taken to do as its block does.
    const isCut = !block.fields.some((inner) => answers[`${path}.${inner.name}`]) && block.fields.some(isInput);
    if (isCut && prefix)
      return { ...field, answer: { ...found, on: { ...found.on, up: found.on.add, down: found.on.add }, whole: true } };
    return {
      ...field,
      secret,
      answer,
      type: withObjects(field.type, (inner) => answered(inner, block, answers, `${path}.`)),
    };
  });
}

/** An SDK marks only the secrets at the top of a resource. */
function withSecrets(fields: Fields, type: ObjectType): Fields {
  const matched = fieldMatcher(Object.keys(fields), type.fields);
  return mapValues(fields, (field, name) => {
    const twin = matched.get(name);
    const block = twin && blockType(twin);
    const inner =
      block && hasSensitive(block) ? withObjects(field.type, (each) => withSecrets(each, block)) : field.type;
    return { ...field, type: inner, secret: field.secret || twin?.sensitive };
  });
}

export const withAnswers = (member: Member, type: ObjectType, answers: Answers | undefined): Member => ({
  ...member,
  inputs: answers ? answered(member.inputs, type, answers) : member.inputs,
  outputs: withSecrets(member.outputs, type),
});

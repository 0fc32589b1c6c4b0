// A Terraform provider's resources and data sources as the members of a Pulumi package.
import { cached } from "../../model/cached.ts";
import { StackstepError } from "../../model/errors.ts";
import { tokenKey } from "../../providers/schema/tokens.ts";
import type { Client, Members } from "./client.ts";
import { reservedName, tokensOf, typePrefix, withoutPrefix } from "./names.ts";
import { type Field, isInput, type Schema } from "./schema.ts";

export interface PackageSpec {
  readonly name: string;
  readonly version?: string | undefined;
  /** Terraform's names of the only types to serve, and of those not to. */
  readonly includes?: readonly string[] | undefined;
  readonly excludes?: readonly string[] | undefined;
}

export interface Member extends Schema {
  /** Terraform's name for it. */
  readonly name: string;
}

export interface Section {
  readonly tokens: ReadonlyMap<string, string>;
  /** Decodes one, by Terraform's name, and does not keep it. */
  load(name: string): Member;
  /** Takes a short or a long token. */
  find(token: string): Member;
}

export interface Package extends PackageSpec {
  readonly resources: Section;
  readonly functions: Section;
}

/** Pulumi's `aws:s3:Bucket` is `aws:S3Bucket` here. */
const withoutModule = (token: string) => tokenKey(token).replace(/:index:|:/g, "");

export function packageOf(spec: PackageSpec, client: Client): Package {
  const prefix = typePrefix(spec.name, client.resources.names);
  const isServed = (name: string) =>
    !spec.excludes?.includes(name) && (!spec.includes?.length || spec.includes.includes(name));

  function withFreeNames(member: Member): Member {
    const siblings = new Set(member.type.fields.map(({ name }) => name));
    const rename = (field: Field): Field => {
      // An ID that only the provider sets is the resource's own.
      if (field.name === "id" && !isInput(field) && field.type.kind === "string") return field;
      const property = reservedName(field.name, spec.name, withoutPrefix(member.name, prefix), siblings);
      return property ? { ...field, property } : field;
    };
    return { ...member, type: { kind: "object", fields: member.type.fields.map(rename) } };
  }

  function section(members: Members, verb: "" | "get"): Section {
    const tokens = tokensOf(spec.name, prefix, members.names.filter(isServed), verb);
    const byKey = new Map([...tokens].map(([token, name]) => [tokenKey(token), name]));
    const found = new Map<string, Member>();
    function load(name: string): Member {
      const member = { name, ...members.schema(name) };
      return verb ? member : withFreeNames(member);
    }
    function find(token: string): Member {
      const name = byKey.get(tokenKey(token));
      if (name) return cached(found, name, () => load(name));
      const [all, wanted] = [[...tokens.keys()], withoutModule(token)];
      const meant = all.find((each) => withoutModule(each) === wanted);
      const example = meant ? `. Did you mean ${meant}?` : all[0] ? `. Its tokens have the form ${all[0]}` : "";
      const what = verb ? "function" : "resource type";
      throw new StackstepError("check-failed", `The Terraform provider ${spec.name} has no ${what} ${token}${example}`);
    }
    return { tokens, load, find };
  }

  return { ...spec, resources: section(client.resources, ""), functions: section(client.dataSources, "get") };
}

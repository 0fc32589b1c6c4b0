// How the teaching package `demo` behaves beyond what its schema says.
import { StackstepError } from "../../model/errors.ts";
import type { CheckFailure } from "../../model/goal.ts";
import { nameOf } from "../../model/urn.ts";
import {
  containsSecret,
  containsUnknown,
  isUnknown,
  type Properties,
  reveal,
  secret,
  UNKNOWN,
  type Value,
} from "../../model/values.ts";
import type { PackageSchema } from "../../ports/packages.ts";
import { indexSchema } from "../schema/parse.ts";
import { tokenKey } from "../schema/tokens.ts";
import { TEACHING_SCHEMA } from "./teaching-schema.ts";
import type { StoredObject, World } from "./world.ts";

export const TEACHING_PACKAGE = TEACHING_SCHEMA.name;
export const teachingSchemaText = (): string => JSON.stringify(TEACHING_SCHEMA);

let parsed: PackageSchema | undefined;
export function teachingSchema(): PackageSchema {
  parsed ??= indexSchema(teachingSchemaText());
  return parsed;
}

/** A value that is computed from others: unknown if one of them is, and secret if one of them is. */
export function derive(sources: readonly (Value | undefined)[], compute: (...texts: string[]) => Value): Value {
  const values = sources.map((source) => source ?? "");
  const value = containsUnknown(values) ? UNKNOWN : compute(...values.map((source) => String(reveal(source))));
  return containsSecret(values) ? secret(value) : value;
}

interface Behaviour {
  readonly noun: string;
  /** The properties that no two objects may share all of. */
  readonly unique: readonly string[];
  /** The property that names what it lives in, which must exist and cannot be deleted under it. */
  readonly inside?: { readonly property: string; readonly type: string };
  readonly deleteFirst?: boolean;
  readonly computed?: (outputs: Properties) => Properties;
}

const inNetwork = { property: "networkId", type: "demo:Network" };
const portOf = (engine: string) => (engine === "mysql" ? 3306 : 5432);

const BEHAVIOURS = new Map<string, Behaviour>(
  Object.entries<Behaviour>({
    Network: {
      noun: "network",
      unique: ["name"],
      computed: ({ cidr }) => ({ gateway: derive([cidr], (range) => range.replace(/\d+\/\d+$/, "1")) }),
    },
    Server: { noun: "server", unique: ["name"], inside: inNetwork },
    Database: {
      noun: "database",
      unique: ["name"],
      inside: inNetwork,
      deleteFirst: true,
      computed: ({ engine, password, host }) => ({
        port: derive([engine], portOf),
        connectionString: secret(
          derive([engine, password, host], (kind, word, at) => `${kind}://admin:${word}@${at}:${portOf(kind)}`),
        ),
      }),
    },
    DatabaseUser: {
      noun: "database user",
      unique: ["name", "databaseId"],
      inside: { property: "databaseId", type: "demo:Database" },
    },
    Bucket: {
      noun: "bucket",
      unique: ["name"],
      computed: ({ name }) => ({ url: derive([name], (bucket) => `https://${bucket}.storage.example.com`) }),
    },
    BucketObject: {
      noun: "file",
      unique: ["key", "bucket"],
      inside: { property: "bucket", type: "demo:Bucket" },
      computed: ({ bucket, key }) => ({
        url: derive([bucket, key], (holder, path) => `https://${holder}.storage.example.com/${path}`),
      }),
    },
    LoadBalancer: { noun: "load balancer", unique: ["name"], inside: inNetwork },
    DnsRecord: {
      noun: "DNS record",
      unique: ["name", "type"],
      computed: ({ name }) => ({ fqdn: derive([name], (host) => (host.includes(".") ? host : `${host}.example.com`)) }),
    },
  }).map(([name, behaviour]) => [tokenKey(`${TEACHING_PACKAGE}:${name}`), behaviour]),
);

const behaviourOf = (type: string) =>
  type.startsWith(`${TEACHING_PACKAGE}:`) ? BEHAVIOURS.get(tokenKey(type)) : undefined;
const refusal = (message: string) => new StackstepError("provider-failed", message);
const shown = (value: Value | undefined) => (containsSecret(value) ? "[secret]" : JSON.stringify(value));
const label = (kind: "name" | "in", type: string, values: readonly (Value | undefined)[]) =>
  `${kind} ${tokenKey(type)} ${JSON.stringify(values.map((value) => reveal(value ?? null)))}`;
const nameLabel = ({ type, outputs }: StoredObject, { unique }: Behaviour) =>
  label(
    "name",
    type,
    unique.map((key) => outputs[key]),
  );
const describe = ({ type, id, urn }: StoredObject) =>
  `the ${behaviourOf(type)?.noun} ${id}${urn ? ` (${nameOf(urn)})` : ""}`;
/** A bucket goes by its name as well as by its ID. */
const goesByName = (type: string) => tokenKey(type) === tokenKey("demo:Bucket");

/** What the world indexes an object by, so that no rule below needs a scan. */
export function teachingLabels(object: StoredObject): string[] {
  const behaviour = behaviourOf(object.type);
  if (!behaviour) return [];
  const { inside } = behaviour;
  const holder = inside && object.outputs[inside.property];
  return [nameLabel(object, behaviour), ...(inside && holder ? [label("in", inside.type, [holder])] : [])];
}

export const isReplacedDeleteFirst = (type: string): boolean => behaviourOf(type)?.deleteFirst === true;

export function withComputed(type: string, outputs: Properties): Properties {
  const computed = behaviourOf(type)?.computed;
  return computed ? { ...outputs, ...computed(outputs) } : outputs;
}

export function teachingFailures(type: string, inputs: Properties): CheckFailure[] {
  const cidr = behaviourOf(type) && reveal(inputs.cidr ?? null);
  if (typeof cidr !== "string" || isUnknown(cidr) || /^\d{1,3}(\.\d{1,3}){3}\/\d{1,2}$/.test(cidr)) return [];
  return [{ property: "cidr", reason: "must be a range of addresses, such as 10.0.0.0/16" }];
}

/** Throws if the cloud would refuse to hold this object. */
export function admit(world: World, object: StoredObject): void {
  const behaviour = behaviourOf(object.type);
  if (!behaviour) return;
  const { unique, inside } = behaviour;
  for (const rival of world.labelled(nameLabel(object, behaviour))) {
    const key = unique[0] as string;
    if (rival.id !== object.id)
      throw refusal(`The ${key} ${shown(object.outputs[key])} is taken by ${describe(rival)}`);
  }
  const holder = inside && object.outputs[inside.property];
  if (!inside || holder === undefined) return;
  const id = String(reveal(holder));
  const found = world.find(inside.type, id);
  if (found ? tokenKey(found.type) === tokenKey(inside.type) : world.elsewhere.has(id)) return;
  if (goesByName(inside.type) && world.labelled(label("name", inside.type, [id])).size > 0) return;
  throw refusal(`There is no ${behaviourOf(inside.type)?.noun} ${shown(holder)}, which ${inside.property} names`);
}

/** Throws if the cloud would refuse to delete this object. */
export function release(world: World, object: StoredObject): void {
  if (!behaviourOf(object.type)) return;
  for (const handle of goesByName(object.type) ? [object.id, object.outputs.name] : [object.id]) {
    const users = world.labelled(label("in", object.type, [handle]));
    const [first] = users;
    const more = users.size > 1 ? ` and ${users.size - 1} more` : "";
    if (first) throw refusal(`Cannot delete ${describe(object)}: it is in use by ${describe(first)}${more}`);
  }
}

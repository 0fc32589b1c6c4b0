// Warns a program in code of what the catalogue finds wrong. It may be for another version, so nothing is refused.
import { cached } from "../../model/cached.ts";
import { isProviderType, packageOf } from "../../model/urn.ts";
import { isSecret, mapValues, own, type Properties, secret, type Value } from "../../model/values.ts";
import type { PackageSchema, Packages, PropertyShapes } from "../../ports/packages.ts";
import type { Monitor } from "../../ports/program.ts";
import { claimsToList } from "../schema/tokens.ts";
import { conform } from "./conform.ts";

function parsed(value: Value): Value {
  if (isSecret(value)) return secret(parsed(value.value));
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** An SDK sends each of a provider's settings as text, which is JSON unless the setting is a string. */
const decoded = (settings: Properties, shapes: PropertyShapes): Properties =>
  mapValues(settings, (value, key) => (own(shapes, key)?.type.kind === "string" ? value : parsed(value)));

async function adviceOn(
  schema: PackageSchema | undefined,
  kind: "resource" | "function",
  token: string,
  given: Properties,
): Promise<string[]> {
  if (!schema?.advisory) return [];
  await schema.load?.(token);
  const [shape, known] = [schema[kind](token), `${schema.name} ${schema.version}`];
  if (shape) {
    const { failures } = conform(isProviderType(token) ? decoded(given, shape.inputs) : given, shape.inputs, schema);
    return failures.map(({ property, reason }) => `${token}: ${property} ${reason} in ${known}`);
  }
  const what = kind === "resource" ? "resource type" : "function";
  return claimsToList(schema, token) ? [`${known} has no ${what} ${token}`] : [];
}

/** `monitor` is a plain object. Each request goes on at once, which keeps their order. */
export function advising(monitor: Monitor, packages: Packages): Monitor {
  const schemas = new Map<string, Promise<PackageSchema | undefined>>();
  const schemaOf = (token: string) => cached(schemas, packageOf(token), () => packages.schema(packageOf(token)));
  const said = new Set<string>();
  function warn(messages: readonly string[], urn?: string): void {
    for (const message of messages) {
      // A loop makes the same mistake many times.
      if (!said.has(message)) monitor.log({ severity: "warning", message, urn });
      said.add(message);
    }
  }
  return {
    ...monitor,
    async registerResource(request) {
      const { type, inputs = {}, custom } = request;
      const registered = await monitor.registerResource(request);
      if (custom && !request.packageRef)
        warn(await adviceOn(await schemaOf(type), "resource", type, inputs), registered.urn);
      return registered;
    },
    async invoke(request) {
      const result = await monitor.invoke(request);
      if (!request.packageRef)
        warn(await adviceOn(await schemaOf(request.token), "function", request.token, request.args ?? {}));
      return result;
    },
  };
}

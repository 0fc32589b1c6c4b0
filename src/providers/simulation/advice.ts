// Warns a program in code of what the catalogue finds wrong. It may be for another version, so nothing is refused.
import { cached } from "../../model/cached.ts";
import { packageOf } from "../../model/urn.ts";
import type { Properties } from "../../model/values.ts";
import type { PackageSchema, Packages } from "../../ports/packages.ts";
import type { Monitor } from "../../ports/program.ts";
import { claimsToList } from "../schema/tokens.ts";
import { conform } from "./conform.ts";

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
    const { failures } = conform(given, shape.inputs, schema);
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

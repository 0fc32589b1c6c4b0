// Components that a schema marks as made by their provider. Only `demo`'s has children: no schema tells of any.
import { StackstepError } from "../../model/errors.ts";
import type { Registration } from "../../model/goal.ts";
import {
  isOutputValue,
  mapChildren,
  mapValues,
  type Properties,
  secret,
  UNKNOWN,
  type Value,
} from "../../model/values.ts";
import type { Monitor } from "../../ports/program.ts";
import type { ConstructResult } from "../../ports/provider.ts";
import { conform } from "./conform.ts";
import { digest } from "./digest.ts";
import { outputsOf } from "./outputs.ts";
import { heldTo, type Subject } from "./subject.ts";
import { derive } from "./teaching.ts";

function plain(value: Value): Value {
  if (!isOutputValue(value)) return mapChildren(value, plain);
  const inner = value.value === undefined ? UNKNOWN : plain(value.value);
  return value.secret ? secret(inner) : inner;
}

function checkedInputs(subject: Subject, request: Registration): Properties {
  const [given, held] = [mapValues(request.inputs ?? {}, plain), heldTo(subject)];
  if (!held) return given;
  const { inputs, failures } = conform(given, held.shape.inputs, held.schema);
  if (failures.length === 0) return inputs;
  const problems = failures.map(({ property, reason }) => `${property} ${reason}`).join("; ");
  throw new StackstepError("check-failed", `${request.type} ${request.name}: ${problems}`);
}

async function website(request: Registration, urn: string, inputs: Properties, monitor: Monitor) {
  const child = (type: string, suffix: string, values: Properties, uses: Record<string, readonly string[]>) =>
    monitor.registerResource({
      type: `demo:index:${type}`,
      name: `${request.name}-${suffix}`,
      custom: true,
      parent: urn,
      provider: request.provider ?? request.providers?.demo,
      version: request.version,
      protect: request.protect,
      inputs: values,
      propertyDependencies: uses,
      dependencies: [...new Set(Object.values(uses).flat())],
    });
  const from = (input: string) => request.propertyDependencies?.[input] ?? [];
  const bucket = await child("Bucket", "bucket", { public: true }, {});
  const [, record] = await Promise.all([
    child(
      "BucketObject",
      "page",
      { bucket: bucket.outputs.name ?? UNKNOWN, key: "index.html", content: inputs.html ?? "" },
      { bucket: [bucket.urn], content: from("html") },
    ),
    child(
      "DnsRecord",
      "dns",
      { name: inputs.domain ?? "", type: "CNAME", target: bucket.outputs.url ?? UNKNOWN },
      { name: from("domain"), target: [bucket.urn] },
    ),
  ]);
  const url = derive([record.outputs.fqdn ?? UNKNOWN], (host) => `https://${host}`);
  return { outputs: { ...inputs, url }, outputDependencies: { url: [record.urn] } };
}

export async function construct(subject: Subject, request: Registration, monitor: Monitor): Promise<ConstructResult> {
  const inputs = checkedInputs(subject, request);
  const { urn } = await monitor.registerResource({
    ...request,
    inputs,
    remote: false,
    custom: false,
    provider: undefined,
  });
  const made =
    subject.token === "demo:index:Website"
      ? await website(request, urn, inputs, monitor)
      : { outputs: outputsOf(subject, digest(urn), inputs) };
  await monitor.registerResourceOutputs(urn, made.outputs);
  return { urn, ...made };
}

// Turns one resource declaration into a request to the monitor.
import { cached } from "../../model/cached.ts";
import type { Alias, Registered, Registration } from "../../model/goal.ts";
import type { ResourceSource } from "../../model/source.ts";
import { isSecret, isUnknown, mapValues, type Properties } from "../../model/values.ts";
import { referenceTo } from "./access.ts";
import type { Member } from "./catalog.ts";
import { evaluate } from "./evaluate.ts";
import { literalText } from "./expressions.ts";
import { Abandoned, constant, type Evaluated, type Frame, fail, type Resource, settle, spend } from "./frame.ts";
import { measure } from "./measure.ts";
import { evaluateOptions, variableMappings } from "./options.ts";
import { place } from "./placement.ts";
import { evaluateProperties } from "./properties.ts";
import type { ResourceDeclaration } from "./resource-declarations.ts";
import { fillIn, type MakeStandIn } from "./stand-ins.ts";
import { STACK_REFERENCE, type Token } from "./tokens.ts";

function sourceOf({ whole, properties }: ResourceDeclaration, { scope }: Frame): ResourceSource {
  const { range } = scope.body.problems;
  const members = properties.kind === "map" ? properties.members : [];
  const ranges = members.flatMap(({ key, value }) => {
    const name = literalText(key);
    return name === undefined ? [] : [[name, range({ start: key.start, end: Math.max(key.end, value.end) })] as const];
  });
  return { range: range(whole), properties: Object.fromEntries(ranges) };
}

const costOfPaths = ({ ignoreChanges, hideDiffs, replaceOnChanges, additionalSecretOutputs }: Partial<Registration>) =>
  [ignoreChanges, hideDiffs, replaceOnChanges, additionalSecretOutputs].reduce(
    (sum, paths) => sum + (paths ? measure(paths).cost : 0),
    0,
  );

const urnsOf = ({ reads }: Evaluated): string[] => [...new Set(reads.map(({ urn }) => urn))];

function idToRead(id: Evaluated, declaration: ResourceDeclaration, frame: Frame): string {
  const value = isSecret(id.value) ? undefined : id.value;
  if (typeof value === "number" || (typeof value === "string" && value)) return String(value);
  return fail(frame, declaration.id ?? declaration.at, "The ID to read must be a string that is not a secret");
}

/** Before 1.33, Pulumi YAML did not start the names of a component's resources with the component's own. */
function formerName({ logicalName: name }: ResourceDeclaration, { scope, prefix, owner }: Frame): Alias[] {
  const names = cached(namesByScope, scope, () => new Set(scope.body.resources.map((each) => each.logicalName)));
  // A sibling's former name would be this one's present name.
  return names.has(prefix + name) ? [] : [{ name, parent: owner.urn }];
}
const namesByScope = new WeakMap<Frame["scope"], Set<string>>();

/** Resolves once the resource's step is done. For a component that is written in YAML, its body has yet to run. */
export async function register(
  declaration: ResourceDeclaration,
  frame: Frame,
): Promise<{ resource: Resource; inputs: ReadonlyMap<string, Evaluated> }> {
  const { run } = frame;
  const member = run.catalog.get(declaration.type as Token) as Member;
  const { token: type, shape } = member;
  const [properties, placed, options, getId] = await settle([
    evaluateProperties(declaration.properties, shape, frame),
    place(type, declaration.options, declaration, frame),
    evaluateOptions(declaration.options, member, frame),
    declaration.id && evaluate(declaration.id, frame),
  ]);
  if (type === STACK_REFERENCE && !properties.has("name")) properties.set("name", getId ?? constant(declaration.name));
  const { envVarMappings } = declaration.options;
  if (envVarMappings) properties.set("__internal", constant(await variableMappings(envVarMappings, frame)));
  const id = type === STACK_REFERENCE ? properties.get("name") : getId;

  const evaluated = Object.fromEntries(properties);
  const dependencies = new Set<string>();
  for (const { reads } of [...placed.dependsOn.map(referenceTo), ...properties.values(), id ?? constant(null)]) {
    for (const { urn } of reads) dependencies.add(urn);
  }
  const custom = !shape?.component;
  const protect = options.protect ?? placed.parent.protect;
  const request: { -readonly [K in keyof Registration]: Registration[K] } = {
    type,
    name: frame.prefix + declaration.logicalName,
    parent: placed.parent.urn,
    inputs: mapValues(evaluated, ({ value }) => value),
    dependencies: [...dependencies],
    propertyDependencies: mapValues(evaluated, urnsOf),
    reads: mapValues(evaluated, ({ reads }) => reads),
    source: sourceOf(declaration, frame),
    custom,
    remote: !custom && !member.scope,
    providers: custom ? undefined : placed.providers,
  };
  // Spreading into a new object here would take a tenth of a program's time.
  Object.assign(request, member.scope ? undefined : placed.choice, options, { protect });
  if (run.packaged.has(frame.scope.body))
    request.aliases = [...(options.aliases ?? []), ...formerName(declaration, frame)];
  if (frame.prefix) spend(request.name.length + placed.parent.urn.length + costOfPaths(options), declaration.at, frame);
  // A preview goes on, to find the other problems. An update changes nothing more.
  if (run.report.errors > 0 && !run.info.preview) throw new Abandoned();
  const read = id && { ...request, id: idToRead(id, declaration, frame) };
  const registered = await (read ? run.monitor.readResource(read) : run.monitor.registerResource(request));

  // Whether a real provider's component has more outputs to come cannot be told.
  const settled = registered.settled && (custom || !!run.standIn);
  const open = !!registered.failed || (run.info.preview && !settled) || isUnknown(read?.id);
  const resource: Resource = {
    urn: registered.urn,
    id: custom ? registered.id : undefined,
    outputs: member.scope ? {} : simulatedOutputs(registered, open, declaration, type, frame),
    open,
    protect,
    providers: placed.providers,
    sources:
      registered.propertyDependencies &&
      mapValues(registered.propertyDependencies, (urns, output) => urns.map((urn) => ({ urn, output }))),
  };
  return { resource, inputs: properties };
}

function simulatedOutputs(
  { urn, id, outputs }: Registered,
  open: boolean,
  declaration: ResourceDeclaration,
  type: string,
  { run }: Frame,
): Properties {
  const { standIn } = run;
  const usage = run.usages.get(declaration);
  // Another stack's outputs are real, so they are made up only on request.
  if (!standIn || !usage?.parts || (type === STACK_REFERENCE && !run.placeholders)) return outputs;
  const parts = new Map([...usage.parts].filter(([key]) => key !== "urn" && (key !== "id" || !id)));
  // A stand-in depends only on the ID, so an update in place leaves it as it is.
  const invent: MakeStandIn = open && !id ? undefined : (path, shape) => standIn(type, id || urn, path, shape);
  return fillIn(outputs, { kind: "object", parts }, invent) as Properties;
}

// The options that place a resource or an invoke: its parent, its provider and what it waits for.
import { isProviderType, packageOf, providerReference, typeOf } from "../../model/urn.ts";
import { isArray, isPlainObject, isResourceReference, own, reveal, UNKNOWN, type Value } from "../../model/values.ts";
import { kindOfValue, resourceAt } from "./access.ts";
import type { Expression, Placement } from "./expressions.ts";
import { checkSize, type Frame, fail, once, type Resource, settle } from "./frame.ts";
import type { Declaration } from "./template.ts";

/** The resources that an option names: one, a list, or a map of them. Those that are not known yet are left out. */
export async function resourcesIn(expression: Expression | undefined, frame: Frame): Promise<Resource[]> {
  if (!expression) return [];
  const evaluated = await frame.run.evaluate(expression, frame);
  checkSize(evaluated.value, expression, frame);
  const value = reveal(evaluated.value);
  const items: readonly Value[] = isArray(value) ? value : isPlainObject(value) ? Object.values(value) : [value];
  // With no schema, the simulation cannot know that an output is a resource.
  const isMadeUp = evaluated.simulated && evaluated.reads.length > 0;
  const named = items.filter((item) => item !== null && item !== UNKNOWN && (isResourceReference(item) || !isMadeUp));
  const stray = named.find((item) => !isResourceReference(item));
  if (stray !== undefined) fail(frame, expression, `This option needs a resource, not ${kindOfValue(stray)}`);
  return settle(named.filter(isResourceReference).map(({ urn }) => resourceAt(urn, frame.run)));
}

function providersByPackage(
  providers: readonly Resource[],
  at: Expression | undefined,
  frame: Frame,
): Record<string, string> {
  return Object.fromEntries(
    providers.map(({ urn, id }) => {
      if (at && !isProviderType(typeOf(urn)))
        fail(frame, at, "This option needs a `pulumi:providers:<package>` resource");
      return [packageOf(typeOf(urn)), providerReference(urn, id || UNKNOWN)];
    }),
  );
}

/** The provider is the one named, else the program's `defaultProvider`, else the parent's for the package. */
export async function place(
  token: string,
  options: Placement & { readonly providers?: Expression | undefined },
  declaration: Declaration | undefined,
  frame: Frame,
) {
  const { run, scope } = frame;
  const fallback = declaration && scope.providers.get(declaration);
  const provider: Expression | undefined =
    options.provider ??
    (fallback && { kind: "reference", name: fallback.name, path: [], start: fallback.at.start, end: fallback.at.end });
  const given = [options.parent, options.dependsOn, options.providers, provider];
  const [parents = [], dependsOn = [], several = [], one = []] = given.some(Boolean)
    ? await settle(given.map((option) => resourcesIn(option, frame)))
    : [];
  const parent = parents[0] ?? frame.owner;
  const providers =
    several.length + one.length === 0
      ? parent.providers
      : {
          ...parent.providers,
          ...providersByPackage(several, options.providers, frame),
          ...providersByPackage(one, provider, frame),
        };
  const name = packageOf(token);
  const plugin = run.plugins.get(name);
  const usual = plugin?.parameterization ? undefined : plugin;
  const version = options.version ?? fallback?.options.version ?? usual?.version;
  const pluginDownloadURL = options.pluginDownloadURL ?? usual?.pluginDownloadURL;
  const packageRef =
    plugin?.parameterization && (await once(run, `package ${name}`, () => run.monitor.registerPackage(plugin)));
  const reference = isProviderType(token) ? undefined : own(providers, name);
  return { parent, dependsOn, providers, choice: { provider: reference, version, pluginDownloadURL, packageRef } };
}

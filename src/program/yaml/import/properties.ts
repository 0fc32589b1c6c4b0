// The `properties` of an imported resource or provider, by its package's schema and without any secret.
import { configOf, pluginOf } from "../../../engine/providers/plugin-inputs.ts";
import type { ResourceState } from "../../../model/resource.ts";
import { isProviderType, packageOf } from "../../../model/urn.ts";
import { mapValues, own, secret, type Value } from "../../../model/values.ts";
import type { Packages } from "../../../ports/packages.ts";
import type { Redactor } from "../../../secrets/redactor.ts";
import { writtenInputs } from "./inputs.ts";

/** `provider` serves the resource, or is it. `token` is the type as the schema spells it. */
export async function propertiesOf(
  resource: ResourceState,
  provider: ResourceState | undefined,
  packages: Packages,
  redactor: Redactor,
) {
  const { type, id = "", outputs } = resource;
  const [name, isProvider] = [packageOf(type), isProviderType(type)];
  const plugin = provider && pluginOf(provider);
  const { version } = plugin?.parameterization ?? plugin ?? {};
  const schema =
    plugin && name !== "pulumi" ? await packages.schema(name, version, plugin.parameterization && plugin) : undefined;
  const declared = schema?.resource(type);
  // A provider takes the rest of its settings from its environment.
  const shape =
    isProvider && declared
      ? { ...declared, inputs: mapValues(declared.inputs, (field) => ({ ...field, required: false })) }
      : declared;
  const { version: _, ...settings } = configOf(resource.inputs);
  const inputs = isProvider ? settings : resource.inputs;

  const write = (secrets: readonly Value[]) =>
    writtenInputs(
      { inputs, outputs },
      {
        schema,
        shape,
        holdsSecret: redactor.finder([inputs, outputs, secrets]) ?? (() => false),
        madeUp: packages.standIn && ((path) => packages.standIn?.(type, id, path, "string") ?? null),
      },
    );
  // A provider may give in the clear what its schema calls secret, and repeat it in another input.
  const hidden = Object.entries(outputs).flatMap(([key, value]) => (own(shape?.outputs, key)?.secret ? [value] : []));
  const secrets = [...hidden, ...write([]).secrets].map(secret);
  redactor.learn(secrets);
  const { properties, kept } = write(secrets);
  return { properties, kept, token: isProvider ? type : (shape?.token ?? type) };
}

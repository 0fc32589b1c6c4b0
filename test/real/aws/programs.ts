// The estate as each of the three reads it: OpenTofu, the same provider as our plugin, and the simulation.
import { mapValues } from "../../../src/model/values.ts";
import { ESTATE, NAMES } from "./estate.ts";

const REFERENCE = /\$\{(\w+)\.(\w+)\}/g;
/** Pulumi gives a list of blocks a plural name. These are written out, so that the product's own rule is tested. */
const PLURALS = {
  attribute: "attributes",
  ingress: "ingresses",
  route: "routes",
  volume: "volumes",
  encryption_configuration: "encryptionConfigurations",
};

export const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/** `edits` has, for some resources, properties to set, or with null to leave out. */
const propertiesOf = (name, edits) =>
  Object.fromEntries(
    Object.entries({ ...ESTATE[name].properties, ...edits[name] }).filter(([, value]) => value !== null),
  );

function inPulumi(value, renamed = {}) {
  if (Array.isArray(value)) return value.map((item) => inPulumi(item));
  if (typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, part]) => [renamed[key] ?? PLURALS[key] ?? camel(key), inPulumi(part)]),
  );
}

const yamlOf = (resources) => JSON.stringify({ name: "shop", runtime: "yaml", resources });

export const forSimulation = (edits = {}) =>
  yamlOf(
    mapValues(ESTATE, ({ token, renamed }, name) => ({
      type: `aws:${token}`,
      properties: inPulumi(propertiesOf(name, edits), renamed),
    })),
  );

export const forPlugin = (edits = {}, optionsOf = (_name) => ({})) =>
  yamlOf(
    mapValues(ESTATE, ({ type }, name) => ({
      type: `aws:${camel(type.slice("aws".length))}`,
      properties: inPulumi(propertiesOf(name, edits)),
      options: optionsOf(name),
    })),
  );

/** In JSON, OpenTofu wants every field of these lists' items, as they are attributes that only look like blocks. */
const ALL_FIELDS = {
  ingress: "description ipv6_cidr_blocks prefix_list_ids security_groups self",
  route: `carrier_gateway_id core_network_arn destination_prefix_list_id egress_only_gateway_id ipv6_cidr_block
    local_gateway_id nat_gateway_id network_interface_id transit_gateway_id vpc_endpoint_id vpc_peering_connection_id`,
};

export function forTofu(edits = {}) {
  const resource = {};
  for (const name of NAMES) {
    const properties = mapValues(propertiesOf(name, edits), (value, key) => {
      const absent = ALL_FIELDS[key]?.split(/\s+/).map((field) => [field, null]);
      return absent ? value.map((item) => ({ ...Object.fromEntries(absent), ...item })) : value;
    });
    const text = JSON.stringify(properties).replace(
      REFERENCE,
      (_, to, output) => `\${${ESTATE[to].type}.${to}.${output}}`,
    );
    resource[ESTATE[name].type] = { ...resource[ESTATE[name].type], [name]: JSON.parse(text) };
  }
  return { resource };
}

const usedBy = (properties) => [...JSON.stringify(properties).matchAll(REFERENCE)].map(([, name]) => name);

/** The resource, and all that could change with it. */
export function reachOf(name) {
  const users = NAMES.filter((other) => usedBy(ESTATE[other].properties).includes(name));
  return [name, ...users.flatMap(reachOf)];
}

/** Every edit, in rounds. A plan takes seconds, so edits that cannot meet share one. */
export function roundsOfEdits() {
  const rounds = [];
  for (const name of NAMES) {
    for (const edit of ESTATE[name].edits) {
      const reach = [...reachOf(name), ...usedBy(edit)];
      const isFree = ({ reached }) => !reach.some((each) => reached.includes(each));
      if (!rounds.some(isFree)) rounds.push({ reached: [], edits: {} });
      const round = rounds.find(isFree);
      round.reached.push(...reach);
      round.edits[name] = edit;
    }
  }
  return rounds.map(({ edits }) => edits);
}

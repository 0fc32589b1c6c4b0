// The Pulumi schema of `demo`, the teaching package.
import type { Properties } from "../../model/values.ts";

const typed =
  (type: string) =>
  (description: string, more: Properties = {}): Properties => ({ type, description, ...more });
const [text, whole, flag] = [typed("string"), typed("integer"), typed("boolean")];
const strings = (description: string) => typed("object")(description, { additionalProperties: { type: "string" } });
const choice = (type: string, description: string, preset: string) =>
  text(description, { $ref: `#/types/demo:index:${type}`, default: preset });
const replacing = (property: Properties): Properties => ({
  ...property,
  description: `${property.description} Changing it replaces the resource.`,
  willReplaceOnChanges: true,
});
const oneOf = (...values: string[]) => ({ type: "string", enum: values.map((value) => ({ value })) });

const name = replacing(text("Unique among objects of this type. If left out, the resource's name with a suffix."));
const tags = strings("Labels of your own.");
const region = replacing(choice("Region", "Where it is.", "north"));
const networkId = replacing(text("The ID of the network that it is in."));
const password = text("The password. If left out, the cloud chooses one.", { secret: true });

function resource(description: string, inputs: Properties, requiredInputs: string[], computed: Properties) {
  const alwaysSet = Object.entries(inputs).filter(
    ([key, input]) => key === "name" || key === "password" || (input as Properties).default !== undefined,
  );
  return {
    description,
    inputProperties: inputs,
    requiredInputs,
    properties: { ...inputs, ...computed },
    required: [...new Set([...requiredInputs, ...alwaysSet.map(([key]) => key), ...Object.keys(computed)])],
  };
}

export const TEACHING_SCHEMA = {
  name: "demo",
  version: "1.0.0",
  description: "A small cloud to learn on. It exists only in the simulation.",
  provider: { inputProperties: { region: text("A place. Moving a provider replaces all that it made.") } },
  types: {
    "demo:index:Region": oneOf("north", "south", "east", "west"),
    "demo:index:Size": oneOf("small", "medium", "large"),
    "demo:index:Engine": oneOf("postgres", "mysql"),
    "demo:index:RecordType": oneOf("A", "CNAME", "TXT"),
  },
  resources: {
    "demo:index:Network": resource(
      "A private network. It cannot be deleted while anything is in it.",
      { name, cidr: replacing(text("Its range of addresses, such as `10.0.0.0/16`.")), region, tags },
      ["cidr"],
      { gateway: text("The address of its gateway.") },
    ),
    "demo:index:Server": resource(
      "A virtual machine. A new one gets new addresses.",
      {
        name,
        networkId,
        image: replacing(text("What it boots from.", { default: "linux-12" })),
        size: choice("Size", "How large it is.", "small"),
        env: strings("Environment variables."),
        tags,
      },
      [],
      { ip: text("Its public address."), privateIp: text("Its address in its network.") },
    ),
    "demo:index:Database": resource(
      "A managed database. To replace it, the old one is deleted first. It cannot be deleted while it has users.",
      {
        name,
        networkId,
        engine: replacing(choice("Engine", "The kind of database.", "postgres")),
        version: text("The engine's version.", { default: "16" }),
        storageGb: whole("The size of its disk, in gigabytes.", { default: 10 }),
        password,
        tags,
      },
      [],
      {
        host: text("Its host name."),
        port: whole("The port that it listens on."),
        connectionString: text("A URL to connect with, password and all.", { secret: true }),
      },
    ),
    "demo:index:DatabaseUser": resource(
      "An account in a database. It cannot move to another.",
      {
        name: replacing(text("Unique in its database. If left out, the resource's name with a suffix.")),
        databaseId: replacing(text("The ID of its database.")),
        role: text("What it may do.", { default: "reader" }),
        password,
      },
      ["databaseId"],
      {},
    ),
    "demo:index:Bucket": resource(
      "Storage for files. It cannot be deleted while it holds any.",
      {
        name,
        region,
        versioning: flag("Whether it keeps old versions of files.", { default: false }),
        public: flag("Whether anyone may read it.", { default: false }),
        tags,
      },
      [],
      { url: text("Where its files are served.") },
    ),
    "demo:index:BucketObject": resource(
      "A file in a bucket.",
      {
        bucket: replacing(text("The name or the ID of its bucket.")),
        key: replacing(text("Its path, unique in its bucket.")),
        content: text("Its text."),
        source: { $ref: "pulumi.json#/Asset", description: "Its content, as an asset." },
      },
      ["bucket", "key"],
      { url: text("Where it is served.") },
    ),
    "demo:index:LoadBalancer": resource(
      "Spreads requests over servers.",
      {
        name,
        networkId,
        serverIds: typed("array")("The IDs of the servers behind it.", { items: { type: "string" } }),
        port: whole("The port that it listens on.", { default: 443 }),
        tags,
      },
      [],
      { address: text("Its host name.") },
    ),
    "demo:index:DnsRecord": resource(
      "Points a name at an address or at another name.",
      {
        name: replacing(text("The name, such as `www`. Unique among records of its type.")),
        type: replacing(choice("RecordType", "The kind of record.", "A")),
        target: text("What it points at."),
        ttl: whole("How many seconds it may be cached.", { default: 300 }),
      },
      ["name", "target"],
      { fqdn: text("The full name.") },
    ),
    "demo:index:Website": {
      ...resource(
        "A component: a bucket, a page in it, and a DNS record.",
        { domain: text("The name that it is served under."), html: text("Its page.", { default: "<h1>Hello</h1>" }) },
        ["domain"],
        { url: text("Where it is served.") },
      ),
      isComponent: true,
    },
  },
  functions: {
    "demo:index:getImage": {
      description: "Finds the newest image of a family.",
      inputs: { properties: { family: text("Such as `linux`.") }, required: ["family"] },
      outputs: {
        properties: { id: text("Its ID."), name: text("Its name."), family: text("Its family.") },
        required: ["id", "name", "family"],
      },
    },
  },
};

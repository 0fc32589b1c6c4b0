// Draws a small stack and an edit of it. A seed always gives the same ones.
import { stringify } from "yaml";

interface Resource {
  type: string;
  properties?: Record<string, unknown>;
  options?: Record<string, unknown>;
}
type Resources = Record<string, Resource>;

export interface Drill {
  /** The program that is deployed, and the one after the edit. */
  readonly before: string;
  readonly after: string;
  /** What was changed, in words. */
  readonly edits: readonly string[];
  /** The names in either program. */
  readonly resources: readonly string[];
}

/** The minimal standard generator. Neighbouring seeds begin alike, so its first numbers are passed over. */
function diceFor(seed: number) {
  let state = (seed % 2_147_483_646) + 1;
  const next = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  for (let i = 0; i < 3; i++) next();
  return {
    chance: (odds: number) => next() < odds,
    pick: <T>(items: readonly T[]) => items[Math.floor(next() * items.length)] as T,
  };
}
type Dice = ReturnType<typeof diceFor>;

const from = (output: string) => `\${${output}}`;

function drawStack({ chance, pick }: Dice): Resources {
  const [net, db, files] = [chance(0.5), chance(0.6), chance(0.5)];
  const network = () => (net && chance(0.7) ? { networkId: from("net.id") } : {});
  const page = pick([
    { key: "address.txt", content: from("web.ip") },
    { key: from("web.ip"), content: "here" },
    { key: "index.html", content: "Hello" },
  ]);
  return {
    ...(net && { net: { type: "demo:Network", properties: { cidr: "10.0.0.0/16" } } }),
    ...(db && { db: { type: "demo:Database", properties: { ...network(), engine: "postgres", storageGb: 10 } } }),
    ...(db &&
      chance(0.6) && {
        account: { type: "demo:DatabaseUser", properties: { databaseId: from("db.id"), role: "reader" } },
      }),
    web: {
      type: "demo:Server",
      properties: {
        ...network(),
        image: "linux-12",
        size: "small",
        ...(db && chance(0.7) && { env: { DB: from("db.host") } }),
      },
    },
    ...((!db || chance(0.5)) && {
      dns: { type: "demo:DnsRecord", properties: { name: "www", target: from("web.ip"), ttl: 300 } },
    }),
    ...(files && {
      files: { type: "demo:Bucket", properties: { region: "north", versioning: false } },
      page: { type: "demo:BucketObject", properties: { bucket: from("files.name"), ...page } },
    }),
  };
}

/** The values that a property may be given, by resource. */
const NEW_VALUES: Readonly<Record<string, Readonly<Record<string, unknown>>>> = {
  net: { cidr: "10.1.0.0/16" },
  db: { engine: "mysql", storageGb: 50 },
  account: { role: "writer" },
  web: { image: "linux-13", size: "large" },
  dns: { name: "shop", ttl: 60 },
  files: { region: "south", versioning: true },
  page: { content: "Welcome" },
};

/** Changes `resources`, and says how. */
function drawEdit(resources: Resources, name: string, { chance, pick }: Dice): string {
  const resource = resources[name] as Resource;
  const isUsed = JSON.stringify(resources).includes(`\${${name}.`);
  if (!isUsed && chance(0.45)) {
    delete resources[name];
    if (chance(0.35)) return `\`${name}\` is taken out of the program.`;
    const hasAlias = chance(0.5);
    resources[`new-${name}`] = { ...resource, ...(hasAlias && { options: { aliases: [{ name }] } }) };
    return `\`${name}\` is renamed \`new-${name}\`${hasAlias ? ", with an alias" : ""}.`;
  }
  const [key, value] = pick(Object.entries(NEW_VALUES[name] ?? {}));
  const said = `The \`${key}\` of \`${name}\` was \`${resource.properties?.[key]}\`, and is now \`${value}\`.`;
  resource.properties = { ...resource.properties, [key]: value };
  if (!chance(0.3)) return said;
  const option = pick(["ignoreChanges", "replaceOnChanges", "deleteBeforeReplace"]);
  resource.options = { [option]: option === "deleteBeforeReplace" || [key] };
  return `${said} It also gets the option \`${option}\`.`;
}

export function drawDrill(seed: number): Drill {
  const dice = diceFor(seed);
  const deployed = drawStack(dice);
  const edited = structuredClone(deployed);
  const names = Object.keys(deployed);
  const chosen = new Set([dice.pick(names), ...(dice.chance(0.4) ? [dice.pick(names)] : [])]);
  const edits = [...chosen].map((name) => drawEdit(edited, name, dice));
  const text = (resources: Resources) => stringify({ name: "drill", runtime: "yaml", resources });
  // A resource with an alias has one step, under its new name.
  const isAliased = (name: string) => edited[`new-${name}`]?.options !== undefined;
  const resources = [...new Set([...names, ...Object.keys(edited)])].filter((name) => !isAliased(name));
  return { before: text(deployed), after: text(edited), edits, resources };
}

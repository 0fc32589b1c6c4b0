// What a deployment is compared by, and how two of them differ.
import { isDeepStrictEqual } from "node:util";
import { isProviderType, typeOf } from "../../src/model/urn.ts";
import { isArchive, isAsset, type Value } from "../../src/model/values.ts";

export type Deployed = Readonly<Record<string, unknown>>;

/** Of the run, and not of the program. */
const IGNORED = ["created", "modified", "sourcePosition", "stackTrace"];
/** The SDK lists these in the order in which it happened to learn of them. */
const UNORDERED = ["dependencies", "aliases", "additionalSecretOutputs"];

/** `resources` are an exported state's, and `folder` is where the program saw its project. */
export function deployedOf(resources: readonly { urn: string; id?: string }[], folder: string): Deployed {
  const providers = resources.filter(({ urn, id }) => id && isProviderType(typeOf(urn)));
  function normal(key: string, value: Value): unknown {
    // The hash is of a function's compiled text, and each side has its own compiler.
    if (typeof value === "string")
      return value.replaceAll(folder, "<project>").replace(/(stand-in for serialised code: )\w+/g, "$1<hash>");
    if ((isAsset(value) || isArchive(value)) && JSON.stringify(value).includes("stand-in for serialised code"))
      return { ...value, hash: undefined };
    if (UNORDERED.includes(key) && Array.isArray(value)) return value.toSorted();
    if (key !== "propertyDependencies") return value;
    return Object.fromEntries(Object.entries(Object(value)).map(([name, urns]) => [name, [urns ?? []].flat().sort()]));
  }
  const own = (resource: object) => Object.entries(resource).filter(([key]) => !IGNORED.includes(key));
  const byUrn = Object.fromEntries(resources.map((each) => [each.urn, Object.fromEntries(own(each))]));
  // A provider's ID is drawn at random.
  const text = providers.reduce((text, { id = "" }) => text.replaceAll(id, "<id>"), JSON.stringify(byUrn, normal));
  return JSON.parse(text);
}

const shown = (value: unknown) => (JSON.stringify(value) ?? "nothing").slice(0, 200);
const isHolder = (value: unknown): value is Deployed => typeof value === "object" && value !== null;

export function differences(inBrowser: unknown, inNode: unknown, path: readonly string[] = []): string[] {
  if (isDeepStrictEqual(inBrowser, inNode)) return [];
  if (!isHolder(inBrowser) || !isHolder(inNode) || Array.isArray(inBrowser) !== Array.isArray(inNode))
    return [`${path.join(" ")}: ${shown(inBrowser)} in the browser, and ${shown(inNode)} under Node`];
  return Object.keys({ ...inBrowser, ...inNode }).flatMap((key) =>
    differences(inBrowser[key], inNode[key], [...path, key]),
  );
}

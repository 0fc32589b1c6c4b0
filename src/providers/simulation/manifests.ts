// The functions through which Kubernetes' SDK turns files and charts into the objects that it then registers.
import { parseAllDocuments, type Tags } from "yaml";
import { messageOf } from "../../model/errors.ts";
import type { InvokeResult } from "../../model/goal.ts";
import { isPlainObject, type Properties, reveal } from "../../model/values.ts";

/** Kubernetes reads YAML 1.1, but only into what JSON has. */
const customTags = (tags: Tags): Tags =>
  tags.filter(
    (tag) =>
      typeof tag === "string" || (/:(map|seq|str|null|bool|int|float|merge)$/.test(tag.tag) && tag.format !== "TIME"),
  );

/** A chart or a kustomization has no objects, as only its own tool could tell them. */
export function objectsIn(token: string, args: Properties): InvokeResult {
  const text = token === "kubernetes:yaml:decode" ? String(reveal(args).text ?? "") : "";
  try {
    const documents = parseAllDocuments(text, { version: "1.1", customTags, uniqueKeys: false, prettyErrors: false });
    const [error] = documents.flatMap(({ errors }) => errors);
    if (error) throw new Error(`line ${text.slice(0, error.pos[0]).split("\n").length}: ${error.message}`);
    const objects = documents.map((document) => JSON.parse(JSON.stringify(document.toJS())));
    return { outputs: { result: objects.filter((object) => isPlainObject(object) && "kind" in object) } };
  } catch (error) {
    return { outputs: {}, failures: [{ property: "text", reason: `is not valid YAML: ${messageOf(error)}` }] };
  }
}

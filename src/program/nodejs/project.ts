// The project file of a program or plugin whose runtime is `nodejs`.
import { readTree } from "../../formats/yaml-tree.ts";
import { StackstepError } from "../../model/errors.ts";
import { isObject, type Properties, secret, setOwn, type Value } from "../../model/values.ts";

export interface NodeProject {
  readonly text: string;
  readonly name: string | undefined;
  readonly main: string;
  readonly options: Properties;
  readonly nodeArgs: readonly string[];
  readonly config: Properties;
  /** What `template.config` would have `pulumi new` ask for. */
  readonly prompts: Properties;
}

export function parseNodeProject(text: string, file: string): NodeProject {
  const tree = readTree(text, file);
  const document = tree.valueOf(tree.document.contents);
  const { name, main, runtime, config, template }: Properties = isObject(document) ? document : {};
  const language = isObject(runtime) ? runtime.name : runtime;
  if (language !== "nodejs") {
    throw new StackstepError("unsupported", `${file}: the runtime is ${language ?? "not given"}, and must be nodejs`);
  }
  const options = isObject(runtime) && isObject(runtime.options) ? runtime.options : {};
  const words = String(options.nodeargs ?? "").match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return {
    text,
    name: typeof name === "string" ? name : undefined,
    main: typeof main === "string" && main ? main : ".",
    options,
    nodeArgs: words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2")),
    config: isObject(config) ? config : {},
    prompts: isObject(template) && isObject(template.config) ? template.config : {},
  };
}

/** The values and defaults under `config` in Pulumi.yaml, by full key. */
export function projectConfig(declared: Properties, project: string): Properties {
  const config: Record<string, Value> = {};
  for (const [key, entry] of Object.entries(declared)) {
    const value = isObject(entry) ? (entry.value ?? entry.default) : entry;
    if (value === undefined || value === null) continue;
    const isSecret = isObject(entry) && entry.secret === true;
    setOwn(config, key.includes(":") ? key : `${project}:${key}`, isSecret ? secret(value) : value);
  }
  return config;
}

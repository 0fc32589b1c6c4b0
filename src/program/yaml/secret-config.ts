// Marks the config that anything declares secret, before a run shows it or gives it to a provider.
import { PROVIDER_TYPE_PREFIX } from "../../model/urn.ts";
import { isSecret, mapValues, type Properties, secret } from "../../model/values.ts";
import type { Packages } from "../../ports/packages.ts";
import { resolveTokens } from "./catalog.ts";
import type { YamlSource } from "./prepare.ts";
import { Report } from "./problems.ts";
import { loadProject } from "./project.ts";

/** A project file, its `template`, a `Main.yaml` or a provider's schema may declare it. The run reports any problem. */
export async function withDeclaredSecrets(
  config: Properties,
  source: YamlSource,
  projectName: string,
  packages: Packages,
): Promise<Properties> {
  const plain = Object.keys(config).filter((key) => !isSecret(config[key]));
  const project = plain.length > 0 && (await loadProject(source, projectName, new Report()).catch(() => undefined));
  if (!project) return config;
  const { program } = project;
  const prefixes = [projectName, program.name ?? projectName].map((name) => `${name}:`);
  const shortKey = (key: string) =>
    key.slice(prefixes.find((prefix) => key.startsWith(prefix))?.length).replace(":config:", ":");
  const declared = [...program.config, ...program.prompts].filter((declaration) => declaration.secret);
  const secrets = new Set(declared.map(({ key }) => shortKey(key)));
  if (plain.some((key) => shortKey(key).includes(":"))) {
    const { catalog } = await resolveTokens(project, packages);
    for (const schema of new Set(Array.from(catalog.values(), (member) => member.schema))) {
      const inputs = schema?.resource(PROVIDER_TYPE_PREFIX + schema.name)?.inputs ?? {};
      for (const name in inputs) if (inputs[name]?.secret) secrets.add(`${schema?.name}:${name}`);
    }
  }
  return mapValues(config, (value, key) => (secrets.has(shortKey(key)) ? secret(value) : value));
}

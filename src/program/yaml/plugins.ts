// Which plugin serves the resources and invokes of a package that name no version themselves.
import { toBase64 } from "../../model/base64.ts";
import type { PluginSpec } from "../../model/goal.ts";
import { packageOf } from "../../model/urn.ts";
import { compareVersions, fullVersion, withoutV } from "../../model/versions.ts";
import { type Folder, joinPath, lookFor } from "./folder.ts";
import type { Report } from "./problems.ts";
import { tokensIn } from "./scope.ts";
import { entriesOf, fieldOf, itemsOf, type Node, parseSyntax, textOf } from "./syntax.ts";
import { type Body, readableText } from "./template.ts";

export const sourceOf = (node: Node): string => textOf(fieldOf(node, "source") ?? node) ?? "";

/**
 * The newest version that the program's options name for each package. The engine would give that version to the
 * package's other resources once it is in the state, so they take it from the first run.
 */
export function namedPlugins(bodies: readonly Body[]): Map<string, PluginSpec> {
  const plugins = new Map<string, PluginSpec>();
  for (const { token, options } of bodies.flatMap(tokensIn)) {
    const { version, pluginDownloadURL } = options;
    if (!version && !pluginDownloadURL) continue;
    const name = packageOf(token.text);
    const known = plugins.get(name);
    plugins.set(name, {
      name,
      version: compareVersions(version, known?.version) > 0 ? version : known?.version,
      pluginDownloadURL: known?.pluginDownloadURL ?? pluginDownloadURL,
    });
  }
  return plugins;
}

/** What `pulumi package add terraform-provider ADDRESS VERSION` would declare. */
function terraformPackage(name: string, entry: Node): PluginSpec["parameterization"] {
  const [url, second = ""] = itemsOf(fieldOf(entry, "parameters")).map(textOf);
  if (!url) return undefined;
  const version = second.startsWith("--") ? "" : second;
  const source = /^[./]/.test(url) ? { local: { path: url } } : { remote: { url, version } };
  const value = toBase64(new TextEncoder().encode(JSON.stringify({ ...source, providerName: name })));
  return { name, version: fullVersion(version) ?? "", value };
}

/** The versions in `packages`, and the declarations that `pulumi package add` writes under `sdks/`. */
export async function declaredPlugins(
  files: Folder,
  root: Node,
  main: string,
  report: Report,
): Promise<Map<string, PluginSpec>> {
  const plugins = new Map<string, PluginSpec>();
  for (const { key, value } of entriesOf(fieldOf(root, "packages"))) {
    const [name, version = textOf(fieldOf(value, "version"))] = sourceOf(value).split("@");
    const pluginDownloadURL = textOf(fieldOf(value, "pluginDownloadURL"));
    const parameterization = name === "terraform-provider" && terraformPackage(key.text, value);
    if (parameterization) plugins.set(key.text, { name, version: version && withoutV(version), parameterization });
    if (name !== key.text || fieldOf(value, "parameters") || !(version || pluginDownloadURL)) continue;
    plugins.set(name, { name, version: version && withoutV(version), pluginDownloadURL });
  }
  const sdks = joinPath(main, "sdks");
  for (const path of (await lookFor(files.listFolder?.(sdks))) ?? []) {
    const bytes = path.endsWith(".yaml") && (await lookFor(files.readFile(joinPath(sdks, path))));
    const written = bytes ? readableText(bytes) : "";
    const declaration = parseSyntax(written).root;
    const text = (field: string, node: Node | undefined = declaration) => textOf(fieldOf(node, field));
    const name = text("name");
    if (text("packageDeclarationVersion") !== "1" || !name) continue;
    const extension = fieldOf(declaration, "extension");
    if (extension) {
      const message = `Extension parameterizations are not supported, so \`${name}\` has only its own types`;
      report.file(written, joinPath(sdks, path)).warn(extension, message, "unsupported");
    }
    const given = fieldOf(declaration, "parameterization");
    const parameterization = given && {
      name: text("name", given) ?? name,
      version: text("version", given) ?? "",
      value: text("value", given) ?? "",
    };
    const plugin = { name, version: text("version"), pluginDownloadURL: text("downloadUrl"), parameterization };
    plugins.set(parameterization?.name ?? name, plugin);
  }
  return plugins;
}

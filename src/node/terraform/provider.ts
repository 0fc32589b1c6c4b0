// A Terraform provider behind the provider port.
import { typeOf } from "../../model/urn.ts";
import { containsUnknown, type Properties } from "../../model/values.ts";
import type { Provider } from "../../ports/provider.ts";
import type { Log } from "../../rpc/monitor/engine-service.ts";
import type { Launcher } from "../plugins/launcher.ts";
import { create, diff, remove, update } from "./changes.ts";
import { check } from "./check.ts";
import { type Problem, startClient } from "./client.ts";
import { toConfig, toProviderConfig } from "./config.ts";
import type { FoundProvider } from "./find.ts";
import { packageOf } from "./package.ts";
import { refuse, reviewer, withoutSecrets } from "./problems.ts";
import { withSecrets } from "./properties.ts";
import { pulumiSchema } from "./pulumi-schema.ts";
import { read } from "./read.ts";
import { shownOutputs } from "./stored.ts";
import type { Subject } from "./subject.ts";
import { unzipped } from "./unzip.ts";

const CAPABILITIES = { acceptSecrets: true, supportsPreview: true, supportsAutonaming: true };

/** The last Pulumi schema that was made from each executable's. */
const lastSchemas = new WeakMap<object, { key: string; text: string }>();

export async function startTerraformProvider(
  launcher: Launcher,
  { path, served: spec, unmet }: FoundProvider,
  log: Log,
): Promise<Provider & { close(): Promise<void> }> {
  if (unmet) {
    const message = `The Terraform provider ${spec.name} is version ${spec.version}, and the stack asks for ${unmet}`;
    log({ severity: "warning", message });
  }
  const file = path.endsWith(".zip") ? await unzipped(path, launcher.env) : path;
  const command = /\.[cm]?js$/.test(file) ? { file: process.execPath, args: [file] } : { file, args: [] };
  const client = await startClient(launcher, spec.name, command);
  const served = packageOf(spec, client);
  const review = reviewer(log);
  const settings = client.provider.type;

  function subjectOf({ urn }: { urn: string }): Subject {
    const member = served.resources.find(typeOf(urn));
    return { client, member, review: (problems) => review(problems, member.type, urn) };
  }

  return {
    handshake: CAPABILITIES,

    async checkConfig({ urn, news }) {
      const { config, failures } = toProviderConfig(news, settings);
      const inputs = withSecrets(news, settings) as Properties;
      if (failures.length > 0) return { inputs, failures };
      const problems = withoutSecrets(await client.validateProvider(config), news, settings);
      return { inputs, failures: review(problems, settings, urn) };
    },

    async configure({ urn, args }) {
      const { config, failures } = toProviderConfig(args, settings);
      refuse(failures, "check-failed");
      refuse(review(await client.configure(config), settings, urn), "provider-failed");
      return CAPABILITIES;
    },

    check: async (request) => check(subjectOf(request), request),
    diff: async (request) => diff(subjectOf(request), request),
    create: async (request) => create(subjectOf(request), request),
    read: async (request) => read(subjectOf(request), request),
    update: async (request) => update(subjectOf(request), request),
    delete: async (request) => remove(subjectOf(request), request),

    async invoke({ token, args }) {
      const member = served.functions.find(token);
      const reviewed = (problems: readonly Problem[]) =>
        review(withoutSecrets(problems, args, member.type), member.type);
      const { config, failures: misfits } = toConfig(args, member.type);
      const failures = misfits.length > 0 ? misfits : reviewed(await client.validateData(member.name, config));
      if (failures.length > 0) return { outputs: {}, failures };
      if (containsUnknown(config)) return { outputs: {}, unknown: true };
      const { state, problems } = await client.readData(member.name, config);
      refuse(reviewed(problems), "provider-failed");
      return { outputs: shownOutputs(state ?? {}, member, args) };
    },

    async getSchema() {
      const key = JSON.stringify(spec);
      const last = lastSchemas.get(client.identity);
      const text = last?.key === key ? last.text : pulumiSchema(served, client.provider);
      lastSchemas.set(client.identity, { key, text });
      return text;
    },

    // A provider is free to ignore the request.
    cancel: () => client.stop().catch(() => {}),
    close: client.close,
  };
}

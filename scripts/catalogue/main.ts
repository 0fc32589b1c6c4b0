// `npm run catalogue -- PLUGINS ANSWERS`: writes src/providers/catalogue/facts.
//
// PLUGINS is a folder that holds Terraform's aws, google, random and tls providers, at any depth. What they answer is
// kept in the folder ANSWERS, and not asked again. So is the Terraform type that each token was taken for.
// The SDKs are those in node_modules.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { askAll } from "./ask.ts";
import { withKubernetesAnswers } from "./kubernetes.ts";
import { matchTypes, withAnswers } from "./match.ts";
import type { Member } from "./model.ts";
import { findProvider, runProvider } from "./providers.ts";
import { readSdk } from "./sdk.ts";
import { type Described, writeFacts } from "./write.ts";

const [plugins, kept] = process.argv.slice(2) as [string, string];
if (!plugins || !kept) throw new Error("Usage: npm run catalogue -- PLUGINS ANSWERS");
mkdirSync(kept, { recursive: true });

async function bridged(name: string, terraformName = name): Promise<Described> {
  const { file, version } = findProvider(plugins, terraformName);
  const provider = await runProvider(terraformName, file);
  const answers = await askAll(provider, join(kept, `${terraformName}-${version}.jsonl`)).finally(provider.close);
  const sdk = readSdk(name);
  const types = { resource: provider.resources, function: provider.dataSources };
  const own = (kind: Member["kind"]) => sdk.members.filter((each) => each.kind === kind && each.token.startsWith(name));
  const twins = new Map([
    ...matchTypes(own("resource"), types.resource),
    ...matchTypes(own("function"), types.function),
  ]);
  const matches = own("resource").map((member) => `${member.token} ${twins.get(member) ?? "none"}\n`);
  writeFileSync(join(kept, `${name}-types.txt`), matches.join(""));
  const members = sdk.members.map((member) => {
    const twin = twins.get(member);
    if (!twin) return member;
    const { type } = types[member.kind].schema(twin);
    return withAnswers(member, type, member.kind === "resource" ? answers.get(twin) : undefined);
  });
  return { name, version: sdk.version, provider: `terraform-provider-${terraformName} ${version}`, members };
}

function kubernetes(): Described {
  const { version, members } = readSdk("kubernetes");
  return {
    name: "kubernetes",
    version,
    provider: `pulumi-kubernetes ${version}`,
    members: members.map(withKubernetesAnswers),
  };
}

const [aws, gcp, random, tls] = await Promise.all([
  bridged("aws"),
  bridged("gcp", "google"),
  bridged("random"),
  bridged("tls"),
]);
writeFacts([aws, gcp, kubernetes(), random, tls]);

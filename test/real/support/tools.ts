// The servers, programs and Terraform providers that these tests run.
import { condaEnvironment } from "../../../scripts/conda.ts";

const PROVIDERS = ["aws=6", "kubernetes=3", "local=2", "postgresql=1", "random=3", "tls=4"];

const tools = condaEnvironment("stackstep-tools", [
  // Earlier MinIOs lack If-None-Match.
  ...["minio-server>=2025", "pulumi-core>=3.125", "moto>=5"],
  ...["postgresql>=15", "kubernetes-server", "etcd", "opentofu"],
  ...PROVIDERS.map((provider) => `terraform-provider-${provider}`),
]);

export const installTools = tools.install;
export const toolAt = (name: string): string => tools.pathOf(`bin/${name}`);
/** The Terraform providers, laid out as a mirror. */
export const providerMirror = (): string => tools.pathOf("plugins");

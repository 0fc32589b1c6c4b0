// OpenTofu in a folder of its own, with the AWS provider pointed at a moto.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { findProvider } from "../../../scripts/catalogue/providers.ts";
import { tempFolder } from "../../gateway/support.ts";
import { providerMirror, toolAt } from "../support/tools.ts";

/** A call that does not heed the endpoint stays on loopback all the same, by way of the proxy. */
export const environmentFor = (url) => ({
  AWS_ENDPOINT_URL: url,
  HTTP_PROXY: url,
  HTTPS_PROXY: url,
  NO_PROXY: "",
  CHECKPOINT_DISABLE: "1",
});

export const SETTINGS = {
  region: "us-east-1",
  s3_use_path_style: true,
  skip_credentials_validation: true,
  skip_requesting_account_id: true,
  max_retries: 2,
  skip_metadata_api_check: "true",
};

export const awsProvider = () => findProvider(providerMirror(), "aws").file;

export async function tofuOn(url) {
  const cwd = tempFolder();
  const env = { ...process.env, ...environmentFor(url), HOME: cwd, TF_CLI_CONFIG_FILE: devNull, TF_IN_AUTOMATION: "1" };
  const run = (...args) =>
    promisify(execFile)(toolAt("tofu"), [...args, "-input=false", "-no-color"], { cwd, env, maxBuffer: 2 ** 26 }).catch(
      ({ stdout, stderr }) =>
        Promise.reject(new Error(`tofu ${args[0]} failed:\n${stderr}${stdout.match(/"summary":.*?,"address"/g)}`)),
    );
  const write = (name, content) => writeFileSync(join(cwd, `${name}.tf.json`), JSON.stringify(content));
  const required_providers = { aws: { source: "registry.terraform.io/hashicorp/aws" } };
  write("provider", { terraform: { required_providers }, provider: { aws: SETTINGS } });
  await run("init", `-plugin-dir=${providerMirror()}`);

  /** What it plans for each resource that it does not leave as it is. */
  async function actions(program, ...args) {
    write("main", program);
    const { stdout } = await run(...args, "-json", "-parallelism=30");
    const planned = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .filter(({ type }) => type === "planned_change");
    return Object.fromEntries(planned.map(({ change }) => [change.resource.resource_name, change.action]));
  }
  return {
    plan: (program, ...flags) => actions(program, "plan", ...flags),
    apply: (program, ...flags) => actions(program, "apply", "-auto-approve", ...flags),
  };
}

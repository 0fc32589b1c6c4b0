import { expect, test } from "vitest";
import { errorsOf, sharePage } from "./support.ts";

const browser = sharePage();

test("a program with @pulumi/aws is deployed, loads only the services that it names, and then has no changes", async () => {
  const stack = browser.stack();
  const program = `import * as pulumi from "@pulumi/pulumi";
import * as aws from "@pulumi/aws";

const password: pulumi.Output<string> = new pulumi.Config().requireSecret("password");
const site = new aws.s3.Bucket("site", { tags: { stack: pulumi.getStack() } });
  new aws.ssm.Parameter("login", { type: "SecureString", value: pulumi.interpolate\`\${site.id}:\${password}\` });
export const name = site.id;`;
  const first = await stack.up(program, { config: { password: "correct horse" } });
  expect(errorsOf(first)).toEqual([]);
  const login = first.stored.find(({ type }) => type === "aws:ssm/parameter:Parameter");
  expect(JSON.parse(login.inputs.value.plaintext)).toBe(`${first.outputs.name}:correct horse`);
  expect(login.dependencies).toEqual(["urn:pulumi:stack-1::shop::aws:s3/bucket:Bucket::site"]);
  const { source } = first.changes.find(({ name }) => name === "login");
  expect(source.range).toMatchObject({ file: "index.ts", start: { line: 6, column: 3 } });

  const services = browser.site.requests.flatMap((path) => /@pulumi\/aws\/.*\/(\w+)\.pack/.exec(path)?.[1] ?? []);
  expect(services).toEqual(expect.arrayContaining(["main", "s3", "ssm"]));
  expect(services).not.toContain("ec2");
  expect(browser.site.requests.filter((path) => path.includes("gcp"))).toEqual([]);

  expect((await stack.preview(program)).changes.filter(({ op }) => op !== "same")).toEqual([]);
});

// The names are those of Pulumi's `terraform-provider` package.
import { expect, test } from "vitest";
import { propertyName, reservedName, tokensOf, typePrefix } from "../../src/node/terraform/names.ts";
import { packageOf } from "../../src/node/terraform/package.ts";
import { parseType } from "../../src/node/terraform/schema.ts";
import { decodeValue, encodeValue } from "../../src/node/terraform/values.ts";

test.each([
  ["ingress", "ingresses"],
  ["policy", "policies"],
  ["access_key", "accessKeys"],
  ["global_secondary_index", "globalSecondaryIndices"],
  ["status", "statuses"],
  ["alias", "aliases"],
  ["metadata", "metadatas"],
  ["criteria", "criterias"],
  ["analysis", "analyses"],
  ["cidr_blocks", "cidrBlocks"],
  ["information", "information"],
  ["contact_information", "contactInformations"],
  ["_s3__box_", "_s3BoxS"],
])("a list of %s is %s", (name, property) => {
  expect(propertyName(name, true, new Set([name]))).toBe(property);
});

test("a plural that is taken is not used", () => {
  expect(propertyName("tag", true, new Set(["tag", "tags"]))).toBe("tag");
});

test("a token of Pulumi's own package is answered with the one to use", () => {
  const client = { resources: { names: ["aws_alb", "aws_s3_bucket"] }, dataSources: { names: [] } };
  const { find } = packageOf({ name: "aws" }, client).resources;
  for (const token of ["aws:s3:Bucket", "aws:s3/bucket:Bucket"])
    expect(() => find(token)).toThrow("Did you mean aws:index/s3Bucket:S3Bucket?");
  expect(() => find("aws:s4:Bucket")).toThrow("have the form aws:index/alb:Alb");
});

test("tokens drop the shared prefix, and stay distinct", () => {
  const types = ["google_s3_bucket", "google_3d_view", "google_provider", "google_a_b", "google_ab"];
  const tokens = tokensOf("beta", typePrefix("beta", types), types, "");
  expect(Object.fromEntries(tokens)).toEqual({
    "beta:index/s3Bucket:S3Bucket": "google_s3_bucket",
    "beta:index/threeDView:ThreeDView": "google_3d_view",
    "beta:index/betaProvider:BetaProvider": "google_provider",
    "beta:index/aB:AB": "google_a_b",
    "beta:index/abV2:AbV2": "google_ab",
  });
  expect([...tokensOf("http", typePrefix("http", []), ["http"], "get").keys()]).toEqual(["http:index/getHttp:getHttp"]);
});

test("an attribute gives way to Pulumi's own", () => {
  expect(reservedName("id", "aws", "vpc", new Set())).toBe("vpcId");
  expect(reservedName("id", "aws", "vpc", new Set(["vpc_id"]))).toBe("awsVpcId");
  expect(reservedName("urn", "digitalocean", "droplet", new Set())).toBe("digitaloceanUrn");
});

test("odd keys, text and numbers survive the wire", () => {
  const type = parseType([
    "tuple",
    [
      ["map", "string"],
      ["list", "number"],
    ],
  ]);
  const numbers = [0, -1, 0.1, 2 ** 53 - 1, 1e-300, "18446744073709551616", "0.12345678901234567890123"];
  const value = [JSON.parse(`{"__proto__": "\uFEFF${"x".repeat(300)}", "": ""}`), numbers];
  expect(JSON.stringify(decodeValue(encodeValue(value, type), type))).toBe(JSON.stringify(value));
});

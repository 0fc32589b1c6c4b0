// The fixture is a plan in format 1, with a secret. It never changes: each later release must hold an update to it.
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { cli, project } from "./support.ts";

const FIRST_PLAN = fileURLToPath(new URL("fixtures/v1.plan.json", import.meta.url));
const env = { PULUMI_CONFIG_PASSPHRASE: "passphrase" };
const program = (password) => `name: shop
runtime: yaml
resources:
  db:
    type: demo:Database
    properties:
      name: orders
      password: { "fn::secret": ${password} }
`;

test("a plan of format 1 admits the update that it planned, and no other", async () => {
  const site = project({ "Pulumi.yaml": program("barley") });
  const up = ({ args }) => cli(["up", ...args, "--plan", FIRST_PLAN], env);
  expect(await up(site)).toMatchObject({ status: 1, err: expect.stringMatching(/plan.*password/s) });

  const planned = project({ "Pulumi.yaml": program("sesame") });
  expect((await up(planned)).status).toBe(0);
  expect(planned.deployment().resources.at(-1).outputs.name).toBe("orders");
});

// terraform-provider-postgresql on a real PostgreSQL, from Chromium through the gateway. psql is the witness.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { startPostgres } from "../../examples/postgresql/server.ts";
import { drive } from "../browser/playground/driver.ts";
import { repository } from "../browser/support/index.ts";
import { startServer } from "../browser/support/servers.ts";
import { setUpProfiles } from "./support/tabs.ts";
import { terraformStack } from "./support/terraform.ts";
import { toolAt } from "./support/tools.ts";

const { newTab } = setUpProfiles();

const PASSWORD = "it's a s3cret; --";

const sqlOn =
  ([psql, ...args], env = {}) =>
  async (statement) =>
    (await promisify(execFile)(psql, [...args, "-XAtc", statement], { env })).stdout.trim();

async function setUp() {
  const postgres = await startPostgres(toolAt(""));
  onTestFinished(postgres.stop);
  const stack = await terraformStack(await newTab(), ["postgresql"], postgres.env);
  const asReader = (PGPASSWORD) => sqlOn([toolAt("psql"), "shop"], { ...postgres.env, PGUSER: "reader", PGPASSWORD });
  return { stack, sql: sqlOn(postgres.psql), asReader };
}

const ROLES = "SELECT rolname, rolconnlimit FROM pg_roles WHERE rolname !~ '^(pg_|postgres)' ORDER BY 1";
const DATABASES = `SELECT datname, pg_get_userbyid(datdba), pg_encoding_to_char(encoding) FROM pg_database
  WHERE datname !~ '^(template|postgres)'`;
const GRANTS = `SELECT privilege_type FROM pg_database, aclexplode(datacl)
  WHERE pg_get_userbyid(grantee) = 'reader' ORDER BY 1`;

const program = ({
  limit = 5,
  owner = "owner",
  encoding = "UTF8",
  privileges = ["CONNECT"],
  password = PASSWORD,
} = {}) => ({
  resources: {
    owner: { type: "postgresql:Role", properties: { name: "owner" } },
    heir: { type: "postgresql:Role", properties: { name: "heir" } },
    reader: { type: "postgresql:Role", properties: { name: "reader", login: true, password, connectionLimit: limit } },
    shop: { type: "postgresql:Database", properties: { name: "shop", owner: `\${${owner}.name}`, encoding } },
    grant: {
      type: "postgresql:Grant",
      properties: { role: "${reader.name}", database: "${shop.name}", objectType: "database", privileges },
    },
  },
});

test("roles, a database and a grant are created, changed, drifted, refreshed and destroyed", async () => {
  const { stack, sql, asReader } = await setUp();
  const all = (op) => Object.fromEntries(Object.keys(program().resources).map((name) => [name, op]));

  expect((await stack.run("preview", program())).ops).toEqual(all("create"));
  expect(await sql(ROLES)).toBe("");
  const created = await stack.run("up", program());
  expect(await sql(ROLES)).toBe("heir|-1\nowner|-1\nreader|5");
  expect([await sql(DATABASES), await sql(GRANTS)]).toEqual(["shop|owner|UTF8", "CONNECT"]);
  expect(await asReader(PASSWORD)("SELECT current_user")).toBe("reader");
  // The program does not mark the password: the provider's schema does.
  expect(JSON.stringify([created, await stack.call("snapshot")])).not.toContain("s3cret");
  expect((await stack.run("preview", program())).ops).toEqual({});

  const edits = { limit: 7, owner: "heir", privileges: ["CREATE", "CONNECT"], password: "another one" };
  const changed = await stack.run("up", program(edits));
  expect(changed.ops).toEqual({ reader: "update", shop: "update", grant: expect.stringMatching(/update|replace/) });
  expect(await sql(ROLES)).toContain("reader|7");
  expect([await sql(DATABASES), await sql(GRANTS)]).toEqual(["shop|heir|UTF8", "CONNECT\nCREATE"]);
  await expect(asReader(PASSWORD)("SELECT 1")).rejects.toThrow("password authentication failed");

  await sql("ALTER ROLE reader CONNECTION LIMIT 1; REVOKE CREATE ON DATABASE shop FROM reader");
  await sql("ALTER DATABASE shop OWNER TO postgres; DROP ROLE heir");
  expect((await stack.run("preview", program(edits))).ops).toEqual({});
  const refreshed = await stack.run("refresh");
  expect(refreshed.ops).toEqual({ reader: "update", shop: "update", grant: "update", heir: "delete" });
  expect(refreshed.changes.find(({ name }) => name === "reader").diff).toMatchObject([
    { path: "connectionLimit", before: 7, after: 1 },
  ]);
  await stack.run("up", program(edits));
  expect(await sql(ROLES)).toBe("heir|-1\nowner|-1\nreader|7");
  expect([await sql(DATABASES), await sql(GRANTS)]).toEqual(["shop|heir|UTF8", "CONNECT\nCREATE"]);

  // Two databases cannot have one name, and the grant goes with the old one.
  const replaced = await stack.run("up", program({ ...edits, encoding: "LATIN1" }));
  expect(replaced.ops).toEqual({ shop: "replace", grant: "replace" });
  expect(replaced.changes.find(({ name }) => name === "shop").deleteFirst).toBe(true);
  expect([await sql(DATABASES), await sql(GRANTS)]).toEqual(["shop|heir|LATIN1", "CONNECT\nCREATE"]);

  expect((await stack.run("destroy")).ops).toEqual(all("delete"));
  expect([await sql(ROLES), await sql(DATABASES)]).toEqual(["", ""]);
});

test("what psql made is imported, and is then changed and destroyed", async () => {
  const { stack, sql } = await setUp();
  await sql("CREATE ROLE reader LOGIN NOINHERIT CONNECTION LIMIT 3; CREATE ROLE owner");
  await sql("CREATE DATABASE shop OWNER owner");
  await sql("GRANT CONNECT ON DATABASE shop TO reader");

  const entries = [
    { type: "postgresql:index/role:Role", name: "reader", id: "reader" },
    { type: "postgresql:index/role:Role", name: "owner", id: "owner" },
    { type: "postgresql:index/database:Database", name: "shop", id: "shop" },
  ];
  const imported = await stack.call(
    "importResources",
    entries.map((entry) => ({ ...entry, protect: false })),
  );
  expect(imported.diagnostics).toEqual([]);
  const { resources: stored } = await stack.call("snapshot");
  const resources = Object.fromEntries(
    entries.map(({ type, name }) => [name, { type, properties: stored.find(({ id }) => id === name).inputs }]),
  );
  // `false` is not the default here, so it must be among the inputs.
  expect(resources.reader.properties).toMatchObject({
    name: "reader",
    login: true,
    inherit: false,
    connectionLimit: 3,
  });
  expect((await stack.run("preview", { resources })).ops).toEqual({});

  // The provider has no importer for a grant, so it is told which one is meant, and a refresh reads the rest.
  const grant = { type: "postgresql:index/grant:Grant", name: "grant", id: "reader_shop_database", protect: false };
  expect((await stack.call("importResources", [grant])).diagnostics[0].message).toMatch(/support import/);
  const which = { role: "reader", database: "shop", objectType: "database" };
  await stack.call("importResources", [{ ...grant, inputs: { ...which, privileges: [] }, outputs: which }]);
  await stack.run("refresh");
  expect((await stack.call("snapshot")).resources.at(-1).outputs.privileges).toEqual(["CONNECT"]);

  resources.reader.properties.connectionLimit = 4;
  resources.shop.options = { dependsOn: ["${owner}"] };
  const options = { dependsOn: ["${reader}", "${shop}"] };
  resources.grant = { type: grant.type, properties: { ...which, privileges: ["CONNECT"] }, options };
  expect((await stack.run("up", { resources })).ops).toEqual({ reader: "update" });
  expect([await sql(ROLES), await sql(GRANTS)]).toEqual(["owner|-1\nreader|4", "CONNECT"]);
  await stack.run("destroy");
  expect([await sql(ROLES), await sql(DATABASES)]).toEqual(["", ""]);
});

test("the example opens the playground on a PostgreSQL of its own", async () => {
  const { url: printed } = await startServer(
    ["--import", "tsx", "examples/postgresql/start.ts", "--port", "0"],
    { cwd: repository, env: { ...process.env, STACKSTEP_TOOLS: toolAt("..") } },
    /Look inside with: [\s\S]+#\S+/,
  );
  const sql = sqlOn(/with: (.+)/.exec(printed)[1].split(" "));
  const app = drive(await newTab());
  await app.page.goto(/\S+$/.exec(printed)[0]);
  for (const [verb, outcome, databases] of [
    ["Deploy", "Deployed:", "shop|shop_owner|UTF8"],
    ["Destroy", "Destroyed:", ""],
  ]) {
    await app.button(`${verb}…`).click();
    await app.answer(verb);
    await app.sees(outcome);
    expect(await sql(DATABASES)).toBe(databases);
  }
  expect(app.errors).toEqual([]);
});

// Takes every Pulumi YAML project under some folders through its whole life on the command line, under simulation:
//   npx tsx test/yaml/try-programs.ts FOLDER...
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parse } from "yaml";
import { nameOf } from "../../src/model/urn.ts";
import { runCli } from "../../src/node/cli/cli.ts";

/** Runs a command, and gives its steps other than `same` and `read`. */
async function cli(...args: string[]) {
  let [out, err] = ["", ""];
  const status = await runCli([...args, "--json"], {
    out: (text) => (out += text),
    err: (text) => (err += text),
    env: { PULUMI_CONFIG_PASSPHRASE: "" },
    color: false,
    interruptible: (work) => work(new AbortController().signal),
  });
  const events = out.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  const error = events.find((event) => event.diagnosticEvent?.severity === "error")?.diagnosticEvent.message;
  if (status !== 0) throw new Error(`${args[0]}: ${(error ?? err).trim()}`);
  const steps = events.flatMap((event) => event.resourcePreEvent?.metadata ?? []);
  return steps.filter(({ op }) => op !== "same" && op !== "read").map(({ op, urn }) => `${op} ${nameOf(urn)}`);
}

/** The resources that a value names, directly or through variables. It shares no code with the evaluator. */
function referred(value, program): string[] {
  return [...JSON.stringify(value ?? "").matchAll(/\$\$|\$\{(?:\[\\"(.*?)\\"\]|([^.[}]+))/g)].flatMap((match) => {
    const name = match[1] ?? match[2];
    if (program.resources[name]) return [program.resources[name].name ?? name];
    return referred(program.variables?.[name], program);
  });
}

function checkDependencies(program, resources) {
  const byUrn = new Map(resources.map((each) => [each.urn, each]));
  const names = (list) => [...new Set(list)].sort().join();
  for (const [key, { name = key, type, properties, get, options }] of Object.entries(program.resources)) {
    const member = (token) => token.split(":").at(-1);
    const stored = resources.find((each) => nameOf(each.urn) === name && member(each.type) === member(type));
    // A dependency on a component is also one on its children.
    const urns = stored.dependencies ?? [];
    const direct = urns.filter(
      (urn) => !urns.includes(byUrn.get(urn).parent) || byUrn.get(byUrn.get(urn).parent).custom,
    );
    const expected = names(referred([properties, get, options?.dependsOn], program));
    const found = names(direct.map(nameOf));
    if (found !== expected) throw new Error(`${name} depends on [${found}], and refers to [${expected}]`);
  }
}

async function tryProgram(folder: string) {
  const file = ["Main.json", "Main.yaml", "Pulumi.yaml"].map((name) => join(folder, name)).find(existsSync);
  const state = join(folder, "tried.json");
  const args = [folder, "--state", state, "--placeholders"];
  const stored = () => JSON.parse(readFileSync(state, "utf8")).deployment.resources ?? [];
  await cli("preview", ...args);
  await cli("up", ...args);
  const changes = await cli("preview", ...args);
  if (changes.length > 0) throw new Error(`the second preview plans ${changes.join(", ")}`);

  const program = parse(readFileSync(file, "utf8"), { uniqueKeys: false });
  program.resources ??= {};
  checkDependencies(program, stored());
  const editable = Object.entries(program.resources).flatMap(([key, { name = key, type, properties, options }]) => {
    const isText = (field) => typeof properties[field] === "string" && !properties[field].includes("$");
    const field = typeof properties === "object" && Object.keys(properties ?? {}).find(isText);
    const isManaged = stored().some((each) => each.custom && nameOf(each.urn) === name) && !type.startsWith("pulumi:");
    return field && isManaged && !options?.ignoreChanges && !options?.import ? [{ name, properties, field }] : [];
  });
  for (const { name, properties, field } of editable.slice(0, 1)) {
    properties[field] += "x";
    writeFileSync(file, JSON.stringify(program));
    const planned = await cli("preview", ...args);
    if (!planned.includes(`update ${name}`) && !planned.includes(`replace ${name}`)) {
      throw new Error(`editing ${name}.${field} plans ${planned.join(", ") || "nothing"}`);
    }
    await cli("up", ...args);
  }
  await cli("destroy", "--state", state);
  if (stored().length > 0) throw new Error("destroy left resources");
}

const counts = { passed: 0, failed: 0 };
for (const root of process.argv.slice(2)) {
  for (const path of readdirSync(root, { recursive: true }).filter((name) => /(^|\/)Pulumi\.yaml$/.test(name))) {
    const file = join(root, path);
    if (!/runtime"?:\s*(name:\s*)?"?yaml/.test(readFileSync(file, "utf8"))) continue;
    const copy = mkdtempSync(join(tmpdir(), "stackstep-try-"));
    try {
      cpSync(dirname(file), copy, { recursive: true });
      await tryProgram(copy);
      counts.passed++;
    } catch (error) {
      counts.failed++;
      console.log(`${file}\n  ${error.message}`);
    } finally {
      rmSync(copy, { recursive: true, force: true });
    }
  }
}
console.log(`${counts.passed} passed, ${counts.failed} failed`);
process.exitCode = counts.failed > 0 || counts.passed === 0 ? 1 : 0;

import { cpSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import webpack from "webpack";
import { launchChromium, repository } from "../support/index.ts";
import { startServer } from "../support/servers.ts";
import { holdSlowCalls } from "../support/timers.ts";
import { commit, installIn, pack, run, runTool, scratchFolder, userEnvironment } from "./install.ts";
import { pageWith, readmeSample, writeSamplePage } from "./readme.ts";
import { expectCreated, serve, visit } from "./visit.ts";

const STRICT = { "content-security-policy": "default-src 'self'" };
/** How long the React example makes each create take. */
const EXAMPLE_CREATE_MS = 800;
const fixtures = join(import.meta.dirname, "fixtures");

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** Installs the package before the tests of a `describe`, and gives paths in the project that it is installed in. */
function installed(makeSource: (scratch: string) => Promise<string>) {
  let scratch: string;
  let project: string;
  beforeAll(async () => {
    scratch = scratchFolder();
    project = await installIn(scratch, await makeSource(scratch));
  });
  afterAll(() => rmSync(scratch, { recursive: true, force: true }));
  return (...path: string[]) => join(project, ...path);
}

async function viteBuild(folder: string): Promise<string> {
  await runTool(folder, "vite/bin/vite.js", "build");
  return join(folder, "dist");
}

/** Starts a server, and resolves to the first URL that it prints. */
const start = async (cwd: string, ...args: string[]) => (await startServer(args, { cwd, env: userEnvironment })).url;

function worksForANewcomer(inProject: (...path: string[]) => string) {
  it("deploys a stack with the README's sample, built by Vite with no configuration", async () => {
    expect(readmeSample().trim().split("\n").length).toBeLessThanOrEqual(10);
    const site = await serve(await viteBuild(writeSamplePage(inProject("readme"))));
    await expectCreated(await visit(browser, site.url), "assets");
  });

  it("runs `npx stackstep preview`", async () => {
    writeFileSync(
      inProject("Pulumi.yaml"),
      "name: cli\nruntime: yaml\nresources:\n  logs:\n    type: demo:index:Bucket\n",
    );
    const lines = (await run(inProject(), "npx", "--no", "stackstep", "preview", "--json")).trim().split("\n");
    const steps = lines.map((line) => JSON.parse(line).resourcePreEvent?.metadata);
    expect(steps).toContainEqual(expect.objectContaining({ op: "create", type: "demo:index:Bucket" }));
  });
}

describe("installed from a git URL", () => worksForANewcomer(installed(commit)));

describe("installed from npm pack", () => {
  const inProject = installed(pack);
  worksForANewcomer(inProject);

  function copyIn(source: string, name: string): string {
    cpSync(source, inProject(name), { recursive: true });
    return inProject(name);
  }

  it("brings no editor with it", () => {
    expect(readdirSync(inProject("node_modules")).filter((name) => /codemirror|lezer/.test(name))).toEqual([]);
  });

  it("has the terms of each library that it bundles, also of one with no licence file", () => {
    const [, ...sections] = readFileSync(inProject("node_modules/stackstep/dist/licenses.md"), "utf8").split(
      /^## (?=\S+ \d+\.\d+\.\d+\S* \()/m,
    );
    expect(sections.filter((section) => !section.trim().includes("\n"))).toEqual([]);
    expect(sections.find((section) => section.startsWith("@bufbuild/protobuf "))).toMatch(/Copyright 2008 Google/);
  });

  it("has declarations that compile the README's sample with nothing else installed", async () => {
    const folder = writeSamplePage(inProject("typed"));
    const entries = ["worker", "engine", "program", "yaml"].map(
      (name) => `export * as ${name} from "stackstep/${name}";`,
    );
    writeFileSync(join(folder, "entries.ts"), entries.join("\n"));
    const options = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2023", "--skipLibCheck", "false"];
    const printed = await runTool(folder, "typescript/bin/tsc", ...options, "main.ts", "entries.ts");
    expect(printed).toBe("");
  });

  it("can be imported on a server, where the bare engine runs", async () => {
    cpSync(join(fixtures, "server.js"), inProject("server.js"));
    const report = JSON.parse(await run(inProject(), process.execPath, "server.js"));
    expect(report).toEqual({ openEngine: "unsupported", created: ["assets"] });
  });

  it("previews with its catalogue on the command line, and opens few files of libraries for that", async () => {
    writeFileSync(inProject("aws.yaml"), "name: cli\nruntime: yaml\nresources:\n  b:\n    type: aws:s3:Bucket\n");
    const listing = ["--import", pathToFileURL(join(fixtures, "list-scripts.js")).href];
    const command = ["node_modules/stackstep/dist/cli.js", "preview", "aws.yaml"];
    const lines = (await run(inProject(), process.execPath, ...listing, ...command)).split("\n");
    expect(lines).toContainEqual(expect.stringMatching(/\/stackstep\/dist\/aws-tokens-/));
    expect(lines.filter((line) => /\/node_modules\/(?!stackstep\/dist)/.test(line)).length).toBeLessThan(10);
  });

  it("serves the playground from its gateway", async () => {
    const url = await start(inProject(), "node_modules/stackstep/dist/cli.js", "gateway", "--port", "0");
    const page = await visit(browser, new URL(url).origin);
    await page.getByRole("treeitem").first().waitFor();
    await expect.poll(() => page.title()).toContain("Stackstep");
    // The package holds these files once, outside the playground's folder.
    const manifest = await fetch(new URL("/sandbox/index.json", url)).then((response) => response.json());
    expect(manifest).toHaveProperty(["packages", "@pulumi/aws"]);
  });

  it("loads its worker under Vite's dev server", async () => {
    writeSamplePage(inProject());
    const url = await start(inProject(), join(repository, "node_modules/vite/bin/vite.js"), "--port", "0");
    await expectCreated(await visit(browser, url), "assets");
  });

  it("loads its worker under webpack, with a strict policy", async () => {
    const context = writeSamplePage(inProject("webpack"));
    writeFileSync(join(context, "main.js"), readmeSample());
    const stats = await new Promise<webpack.Stats | undefined>((resolve, reject) => {
      const options = {
        mode: "production",
        context,
        entry: "./main.js",
        output: { path: join(context, "dist") },
      } as const;
      webpack(options, (error, stats) => (error ? reject(error) : resolve(stats)));
    });
    expect(stats?.toJson().errors).toEqual([]);
    writeFileSync(join(context, "dist/index.html"), pageWith("./main.js"));
    const site = await serve(join(context, "dist"), STRICT);
    await expectCreated(await visit(browser, site.url), "assets");
  });

  it("serves the engine from a host's own worker", async () => {
    const site = await serve(await viteBuild(copyIn(join(fixtures, "own-worker"), "own-worker")));
    await expectCreated(await visit(browser, site.url), "assets");
  });

  describe("under default-src 'self'", () => {
    let built: string;
    beforeAll(async () => {
      built = await viteBuild(copyIn(join(fixtures, "console"), "console"));
    });

    it("deploys and shows all three elements, with no editor in the bundle", async () => {
      const page = await visit(browser, (await serve(built, STRICT)).url);
      await page.evaluate(() => deploy({ yaml: true }));
      await expectCreated(page, "assets");
      await page.locator("stackstep-graph").getByText("assets").filter({ visible: true }).first().waitFor();
      await page.locator("stackstep-diff").getByText("versioning").first().waitFor();
      const scripts = readdirSync(join(built, "assets")).map((name) =>
        readFileSync(join(built, "assets", name), "utf8"),
      );
      expect(scripts.filter((script) => /cm-editor|WebAssembly/.test(script))).toEqual([]);
    });

    it("reaches a provider at a URL that the policy adds, and loads YAML and the simulation only when used", async () => {
      cpSync(join(fixtures, "provider.js"), inProject("provider.js"));
      const provider = await start(inProject(), "provider.js");
      const site = await serve(built, { "content-security-policy": `default-src 'self'; connect-src ${provider}` });
      const page = await visit(browser, site.url);
      const loaded = (text: string) =>
        site.requests.some((path) => path.endsWith(".js") && readFileSync(join(built, path), "utf8").includes(text));
      const lazyParts = () => ({ yaml: loaded("tag:yaml.org"), simulation: loaded("demo:index:Network") });

      for (const protocol of ["connect", "grpc-web"]) {
        await page.evaluate((options) => deploy(options), { provider, protocol });
        await expectCreated(page, "assets");
      }
      expect(lazyParts()).toEqual({ yaml: false, simulation: false });
      await page.evaluate(() => deploy({ yaml: true }));
      expect(lazyParts()).toEqual({ yaml: true, simulation: true });
    });

    it("says why when the policy refuses the worker", async () => {
      const site = await serve(built, { "content-security-policy": "default-src 'self'; worker-src 'none'" });
      const page = await browser.newPage();
      onTestFinished(() => page.close());
      await page.goto(site.url);
      const error = await page.evaluate(() => deploy({}).catch(({ code, message }) => ({ code, message })));
      expect(error).toEqual({ code: "worker-failed", message: expect.stringMatching(/Content.Security.Policy/) });
    });
  });

  it.each([
    ["classic", {}],
    ["module", { "access-control-allow-origin": "*" }],
  ])("loads from a %s script tag on another origin", async (kind, headers) => {
    const cdn = await serve(inProject("node_modules/stackstep"), headers);
    const folder = copyIn(join(fixtures, "script-tag"), kind);
    for (const name of readdirSync(folder)) {
      writeFileSync(
        join(folder, name),
        readFileSync(join(folder, name), "utf8").replaceAll("https://cdn.example/", cdn.url),
      );
    }
    const site = await serve(folder, { "content-security-policy": `default-src 'self' ${cdn.url}; worker-src blob:` });
    const page = await visit(browser, `${site.url}${kind}.html`);
    await expect.poll(() => page.locator("output").innerText()).toBe("assets: create, done");
    expect(cdn.requests).toContain("/dist/worker/main.js");
  });

  it("runs the plain HTML example", async () => {
    const folder = copyIn(join(repository, "examples/plain-html"), "plain");
    symlinkSync(inProject("node_modules"), join(folder, "node_modules"), "junction");
    const page = await visit(browser, (await serve(folder)).url);
    const status = () => page.locator("#status").innerText();
    const press = (name: string) => page.getByRole("button", { name, exact: true }).click();

    await expect.poll(status).toMatch(/^Ready\./);
    await press("Preview");
    await expect.poll(status).toContain("Previewed. The stack has 0 resources.");
    await press("Deploy");
    await expectCreated(page, "page");
    await page.reload();
    await expect.poll(status).toMatch(/^Ready\. The stack has 4 resources\. https?:.*index\.html/);
    await press("Destroy");
    await expect.poll(status).toContain("Done. The stack has 0 resources.");
    await page.getByLabel("A Pulumi YAML program").fill("resources: [");
    await press("Deploy");
    await expect.poll(status).toContain("Failed:");
  });

  it("runs the React example, whose users share a stack", async () => {
    const folder = copyIn(join(repository, "examples/react-console"), "react");
    rmSync(join(folder, ".stacks"), { recursive: true, force: true });
    for (const name of ["react", "react-dom"].filter((name) => !existsSync(inProject("node_modules", name)))) {
      symlinkSync(join(repository, "node_modules", name), inProject("node_modules", name), "junction");
    }
    await viteBuild(folder);
    const url = await start(folder, join(repository, "node_modules/vite/bin/vite.js"), "preview", "--port", "0");
    const page = await visit(browser, url);
    const status = () => page.locator("#status").innerText();
    const press = (name: string) => page.getByRole("button", { name, exact: true }).click();

    await page.getByLabel("Servers").fill("3");
    await press("Plan");
    await page.getByRole("treeitem").filter({ hasText: "server3" }).waitFor();
    await expect.poll(status).toBe("Review the plan.");
    await press("Cancel");
    await expect.poll(status).toBe("Nothing was changed.");
    const carol = await visit(browser, `${url}?user=carol`);
    await carol.getByText("Nobody has deployed yet.").waitFor();
    await expect.poll(() => carol.getByLabel("Servers").inputValue()).toBe("2");

    await press("Plan");
    await expect.poll(status).toBe("Review the plan.");
    const creates = await holdSlowCalls(page, EXAMPLE_CREATE_MS);
    await press("Approve");
    await page.waitForFunction(
      () =>
        document.querySelector("#status").textContent === "Deploying…" &&
        document.querySelector("stackstep-plan").events?.some((event) => event.kind === "resource-pre"),
    );
    await carol.getByText(/alice has held the stack since/).waitFor();
    await carol.getByRole("treeitem").filter({ hasText: "network" }).waitFor();
    await creates.release();
    await expect.poll(status).toMatch(/^Live at shop\./);

    await carol.getByText("alice: update with service 1.0.0, succeeded").waitFor();
    await expect.poll(() => carol.getByLabel("Servers").inputValue()).toBe("3");
    await carol.getByRole("button", { name: "Remove" }).click();
    await carol.getByText("carol may not change the stack services/dev").waitFor();

    await press("Remove");
    await press("Approve");
    await expect.poll(status).toBe("Removed.");
  });
});

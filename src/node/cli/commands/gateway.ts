// `stackstep gateway`: Pulumi's plugins and the playground, for a browser.
import { spawn } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { decodeText, StackstepError } from "../../../entries/common.ts";
import { type StartOptions, startGateway } from "../../../entries/gateway.ts";
import { readInput } from "../../disk/files.ts";
import { shownUrl } from "../../gateway/bucket/open.ts";
import { LINK_MINUTES, randomToken } from "../../gateway/links.ts";
import { PROGRAM_NAME } from "../../gateway/options.ts";
import { RUN_CALLERS_CODE } from "../../plugins/find.ts";
import { TOKEN_VARIABLE } from "../../plugins/launcher.ts";
import { RUN_CALLERS_COMMANDS } from "../../terraform/find.ts";
import { defineCommand } from "../arguments.ts";
import { numberFlag, runUntilSignalled } from "../servers.ts";
import { print, say } from "../terminal.ts";

const FLAGS = {
  port: { value: "N", help: "The port. 7450 if absent, and 0 for any free one" },
  allow: {
    value: "NAME",
    many: true,
    help:
      `Allow an installed plugin or Terraform provider. '*' is every one but\n${RUN_CALLERS_CODE.join(", ")},\n` +
      `${RUN_CALLERS_COMMANDS.join(", ")}. It is the default with no --allow, --plugin or --terraform`,
  },
  plugin: { value: "NAME=PATH", many: true, help: "Allow this plugin: an executable, a Node script or a folder" },
  terraform: {
    value: "NAME=PATH",
    many: true,
    help: "Allow this Terraform provider: an executable, a zip or a folder",
  },
  backend: { value: "URL", help: "Serve the stacks in this bucket: file://FOLDER or s3://BUCKET/PREFIX" },
  user: { value: "NAME", help: "Your name in the backend's locks and history. Your login name if absent" },
  "lock-seconds": { value: "N", help: "How long a dead run's lock lasts. 30 if absent" },
  program: { value: "[NAME=]DIR", many: true, help: "Host the Node program in DIR. One at most has no name" },
  "policy-pack": { value: "DIR", many: true, help: "Apply the policy pack in DIR to every preview and update" },
  "allow-read": { value: "DIR", many: true, help: "Let a client's assets name files in DIR" },
  origin: { value: "ORIGIN", many: true, help: "Let its pages call: https://console.example.com, http://localhost:*" },
  "token-file": { value: "FILE", help: `Keep the token in FILE, which is made if need be. Or set ${TOKEN_VARIABLE}` },
  yaml: { value: "FILE", help: "The program that the playground starts with" },
  open: { help: "Open the playground in a browser" },
  "max-processes": { value: "N", help: "The most processes at once. 64 if absent" },
  "call-timeout": { value: "N", help: "Seconds for a call that changes nothing. No limit if absent" },
  "change-timeout": { value: "N", help: "Seconds for a Create, Update or Delete. No limit if absent" },
} as const;

const WAITING = "Waiting for running changes to finish. Press Ctrl-C again to abandon them, which leaves them pending.";

const readText = async (path: string) => decodeText(await readInput(path), path);

async function tokenIn(file: string): Promise<string> {
  if (!existsSync(file)) writeFileSync(file, `${randomToken()}\n`, { mode: 0o600, flag: "wx" });
  return (await readText(file)).trim();
}

function nameAndPath(name: string, flag: string): [string, string] {
  const at = flag.indexOf("=");
  if (at > 0 && at < flag.length - 1) return [flag.slice(0, at), flag.slice(at + 1)];
  throw new StackstepError("invalid-argument", `--${name} takes NAME=PATH, not "${flag}"`);
}

function programsIn(flags: readonly string[]): Pick<StartOptions, "program" | "programs"> {
  const byName = new Map<string, string>();
  for (const flag of flags) {
    const [name = ""] = flag.split("=", 1);
    // A folder's own name may have an equals sign.
    const key = name !== flag && PROGRAM_NAME.test(name) && !existsSync(flag) ? name : "";
    if (key && byName.has(key)) throw new StackstepError("invalid-argument", `--program names ${key} twice`);
    if (byName.has(key))
      throw new StackstepError("invalid-argument", "Only one --program can have no name. Give the others as NAME=DIR");
    byName.set(key, key ? flag.slice(key.length + 1) : flag);
  }
  const { "": program, ...programs } = Object.fromEntries(byName);
  return { program, programs };
}

function describe({
  allow = [],
  plugins = {},
  terraform = {},
  program,
  programs = {},
  policyPacks = [],
  backend,
}: StartOptions): string[] {
  const installed = allow.map((name) => (name === "*" ? "any installed one that runs no caller's code" : name));
  return [
    `Plugins: ${[...Object.keys({ ...plugins, ...terraform }), ...installed].join(", ")}`,
    ...(backend ? [`Backend: ${shownUrl(backend)}`] : []),
    ...(program ? [`Program: ${program}`] : []),
    ...Object.entries(programs).map(([name, folder]) => `Program ${name}: ${folder}`),
    ...policyPacks.map((folder) => `Policy pack: ${folder}`),
  ];
}

function openInBrowser(link: string): void {
  const openers: Record<string, string[]> = { darwin: ["open"], win32: ["rundll32", "url.dll,FileProtocolHandler"] };
  const [command = "xdg-open", ...args] = openers[process.platform] ?? [];
  const { [TOKEN_VARIABLE]: _, ...env } = process.env;
  // Without a desktop, the printed link still serves.
  spawn(command, [...args, link], { stdio: "ignore", detached: true, env })
    .on("error", () => {})
    .unref();
}

export const gateway = defineCommand(
  {
    name: "gateway",
    operands: [],
    about: "Lets a browser use Pulumi's plugins, and serves the playground. It listens on 127.0.0.1 only.",
    allowEmpty: true,
    flags: FLAGS,
  },
  async (_, flags, terminal) => {
    const options: StartOptions = {
      port: numberFlag("port", flags.port, 0, 65535) ?? 7450,
      allow: flags.allow ?? (flags.plugin || flags.terraform ? [] : ["*"]),
      plugins: Object.fromEntries((flags.plugin ?? []).map((flag) => nameAndPath("plugin", flag))),
      terraform: Object.fromEntries((flags.terraform ?? []).map((flag) => nameAndPath("terraform", flag))),
      backend: flags.backend,
      user: flags.user,
      ...programsIn(flags.program ?? []),
      policyPacks: flags["policy-pack"],
      allowRead: flags["allow-read"],
      origins: flags.origin,
      token: flags["token-file"] ? await tokenIn(flags["token-file"]) : terminal.env[TOKEN_VARIABLE] || undefined,
      yaml: flags.yaml && (await readText(flags.yaml)),
      limits: {
        lockSeconds: numberFlag("lock-seconds", flags["lock-seconds"], 1, 86_400),
        processes: numberFlag("max-processes", flags["max-processes"], 1, 10_000),
        callSeconds: numberFlag("call-timeout", flags["call-timeout"], 1, 86_400),
        changeSeconds: numberFlag("change-timeout", flags["change-timeout"], 1, 1_000_000),
      },
    };
    const server = await startGateway(options);
    const stopped = runUntilSignalled(server, terminal, () => say(terminal, WAITING));

    const printLink = () => print(terminal, [`Open (works once, within ${LINK_MINUTES} minutes): ${server.link()}`]);
    print(terminal, [`The gateway listens at ${server.url}`, ...describe(options)]);
    printLink();
    if (flags.open) openInBrowser(server.link());
    if (process.stdin.isTTY) {
      print(terminal, ["Press Enter for a new link, and Ctrl-C to stop."]);
      process.stdin.on("data", printLink).on("error", () => {});
      process.stdin.unref();
    }
    return stopped;
  },
);

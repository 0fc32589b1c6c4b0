import { spawn } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { decodeText } from "../../../formats/text.ts";
import { StackstepError } from "../../../model/errors.ts";
import { LINK_MINUTES, randomToken } from "../../gateway/links.ts";
import { type StartOptions, startGateway } from "../../gateway/start.ts";
import { RUN_CALLERS_CODE } from "../../plugins/find.ts";
import { TOKEN_VARIABLE } from "../../plugins/launcher.ts";
import { numberFlag, readGivenFile, reportingErrors, runUntilSignalled } from "../servers.ts";

const HELP = `Usage: stackstep gateway [options]

Lets a browser use Pulumi's plugins, and serves the playground. It listens on 127.0.0.1 only.

  --port N             The port (default 7450; 0 for any free one)
  --allow NAME         Allow an installed plugin. '*' is every one but ${RUN_CALLERS_CODE.join(", ")},
                       and is the default when there is no --allow and no --plugin
  --plugin NAME=PATH   Allow the plugin at PATH: an executable, a Node script or a folder
  --program DIR        Host the Node program in DIR
  --policy-pack DIR    Apply the policy pack in DIR to every preview and update
  --allow-read DIR     Let a client's assets name files in DIR
  --origin ORIGIN      Let pages of ORIGIN call, such as https://console.example.com or http://localhost:*
  --token-file FILE    Keep the token in FILE, which is made if need be (or set ${TOKEN_VARIABLE})
  --yaml FILE          The program that the playground starts with
  --open               Open the playground in a browser
  --max-processes N    The most processes at once (default 64)
  --call-timeout N     Seconds for a call that changes nothing (default 300)

--allow, --plugin, --policy-pack, --allow-read and --origin can be repeated.`;

const FLAGS = {
  port: { type: "string" },
  allow: { type: "string", multiple: true },
  plugin: { type: "string", multiple: true },
  program: { type: "string" },
  "policy-pack": { type: "string", multiple: true },
  "allow-read": { type: "string", multiple: true },
  origin: { type: "string", multiple: true },
  "token-file": { type: "string" },
  yaml: { type: "string" },
  open: { type: "boolean" },
  "max-processes": { type: "string" },
  "call-timeout": { type: "string" },
  help: { type: "boolean", short: "h" },
} as const;

const readText = (path: string): string => decodeText(readGivenFile(path), path);

function tokenIn(file: string): string {
  if (!existsSync(file)) writeFileSync(file, `${randomToken()}\n`, { mode: 0o600, flag: "wx" });
  return readText(file).trim();
}

function nameAndPath(flag: string): [string, string] {
  const at = flag.indexOf("=");
  if (at > 0 && at < flag.length - 1) return [flag.slice(0, at), flag.slice(at + 1)];
  throw new StackstepError("invalid-argument", `--plugin takes NAME=PATH, not "${flag}"`);
}

function describe({ allow = [], plugins = {}, program, policyPacks = [] }: StartOptions): string[] {
  const installed = allow.map((name) => (name === "*" ? "any installed one that runs no caller's code" : name));
  return [
    `Plugins: ${[...Object.keys(plugins), ...installed].join(", ")}`,
    ...(program ? [`Program: ${program}`] : []),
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

export function gatewayCommand(args: string[]): Promise<number> {
  return reportingErrors("gateway", async () => {
    const { values: flags } = parseArgs({ args, options: FLAGS });
    if (flags.help) return console.log(HELP);
    const options: StartOptions = {
      port: numberFlag("port", flags.port, 0, 65535) ?? 7450,
      allow: flags.allow ?? (flags.plugin ? [] : ["*"]),
      plugins: Object.fromEntries((flags.plugin ?? []).map(nameAndPath)),
      program: flags.program,
      policyPacks: flags["policy-pack"],
      allowRead: flags["allow-read"],
      origins: flags.origin,
      token: flags["token-file"] ? tokenIn(flags["token-file"]) : process.env[TOKEN_VARIABLE] || undefined,
      yaml: flags.yaml && readText(flags.yaml),
      limits: {
        processes: numberFlag("max-processes", flags["max-processes"], 1, 10_000),
        callSeconds: numberFlag("call-timeout", flags["call-timeout"], 1, 86_400),
      },
    };
    const gateway = await startGateway(options);
    const stopped = runUntilSignalled(
      gateway,
      "Waiting for running changes to finish. Press Ctrl-C again to abandon them, which leaves them pending.",
    );

    const printLink = () => console.log(`Open (works once, within ${LINK_MINUTES} minutes): ${gateway.link()}`);
    console.log([`The gateway listens at ${gateway.url}`, ...describe(options)].join("\n"));
    printLink();
    if (flags.open) openInBrowser(gateway.link());
    if (process.stdin.isTTY) {
      console.log("Press Enter for a new link, and Ctrl-C to stop.");
      process.stdin.on("data", printLink).on("error", () => {});
      process.stdin.unref();
    }
    await stopped;
  });
}

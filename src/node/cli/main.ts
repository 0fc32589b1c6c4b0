#!/usr/bin/env node
// The `stackstep` command.
import { runCli } from "./cli.ts";
import { processTerminal } from "./terminal.ts";

// `npm run cli` moves to the package's folder, but the user's paths start from where the command was typed.
const { INIT_CWD, npm_lifecycle_event, npm_package_name } = process.env;
if (INIT_CWD && npm_lifecycle_event === "cli" && npm_package_name === "stackstep") process.chdir(INIT_CWD);

process.exitCode = await runCli(process.argv.slice(2), processTerminal());

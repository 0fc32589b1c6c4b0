// The law: a planted secret is in nothing that a host is shown, and is marked wherever it is kept.
import { SECRET, SIGNATURE, secret } from "../../../src/model/values.ts";
import { type Case, PLANTED } from "./cases.ts";
import type { bareEngine } from "./hosts.ts";
import { functionsOf, type Version, yamlOf } from "./programs.ts";
import { carelessProviders } from "./provider.ts";

const withErrors = (_: string, value) =>
  value instanceof Error ? { ...value, message: value.message, stack: value.stack, cause: value.cause } : value;
const withoutMarked = (_: string, value) => (value?.[SIGNATURE] === SECRET ? undefined : value);

const STEPS = {
  preview: ["preview"],
  previewChange: ["preview", "changed"],
  up: ["up"],
  change: ["up", "changed"],
  remove: ["up", "removed"],
  refresh: ["refresh"],
  destroy: ["destroy"],
  recover: ["recover"],
} as const;

/** `leaks` says where the secret showed. `heard` is whether a provider was given it, and `deployed` whether a run succeeded. */
export async function plant(drawn: Case, openHost: typeof bareEngine) {
  const { language, origin, place, turns, runs } = drawn;
  const providers = carelessProviders(drawn);
  // A preview cannot tell that an old value is the secret while the new one is unknown.
  const wasPlain =
    drawn.wasPlain && /property|stackOutput/.test(place) && !turns.includes("output") && origin !== "provider";
  // A function program declares nothing before it runs.
  const isDeclared = origin === "declared" && language === "yaml";
  const config = /config|declared/.test(origin) ? { "p:s": isDeclared ? drawn.secret : secret(drawn.secret) } : {};
  const host = await openHost(providers, config);
  const programOf = (version: Version) =>
    language === "yaml" ? yamlOf(drawn, version) : functionsOf(drawn, version, providers.dynamic);

  const leaks: string[] = [];
  function look(where: string, value, replacer): void {
    const text = JSON.stringify(value, replacer) ?? "";
    const at = text.search(PLANTED);
    if (at >= 0) leaks.push(`${where}: ${text.slice(Math.max(0, at - 150), at + 40)}`);
  }

  if (wasPlain) {
    // A run that fails leaves the state, and so its outputs, in the clear as they were.
    providers.state.failing = false;
    await host.run("up", { program: programOf("plain") });
  }
  let version: Version = "secret";
  let deployed = false;
  for (const name of wasPlain ? (["preview", "up"] as const) : (["up", ...runs] as const)) {
    const [kind, next] = STEPS[name];
    version = next ?? version;
    const seen: unknown[] = [];
    const inspections: unknown[] = [];
    const outcome = await host.run(kind, {
      program: kind === "up" || kind === "preview" ? programOf(version) : undefined,
      onEvent: (event) => seen.push(event),
      inspect: drawn.inspect && !wasPlain ? (inspection) => void inspections.push(inspection) : undefined,
    });
    deployed ||= !(outcome instanceof Error);
    look(`the events of ${name}`, seen, withErrors);
    look(`the outcome of ${name}`, outcome, withErrors);
    look(`the inspections of ${name}`, inspections, withErrors);
  }
  // What was deployed in the clear stays so in history.
  for (const [name, value] of Object.entries(await host.kept())) if (!wasPlain) look(name, value, withoutMarked);
  return { leaks, heard: providers.state.heard, deployed };
}

// Checks a simulated cloud's settings.
import type { Fault, SimulationSettings } from "../../api/cloud.ts";
import { StackstepError } from "../../model/errors.ts";
import { parsePath } from "../../model/paths.ts";
import { isObject, own } from "../../model/values.ts";

const MAX_DELAY_MS = 3_600_000;
const MAX_FAULTS = 1000;

type Rule = readonly [isValid: (value: unknown) => boolean, wanted: string];
const among = (...names: string[]): Rule => [(value) => names.includes(value as string), `one of ${names.join(", ")}`];

const FAULT_FIELDS: Readonly<Record<keyof Fault, Rule>> = {
  method: among("check", "diff", "create", "read", "update", "delete", "invoke"),
  fail: among("error", "unhealthy", "lost"),
  resource: [(value) => typeof value === "string", "a name, a type or a URN"],
  delayMs: [(value) => typeof value === "number" && value >= 0 && value <= MAX_DELAY_MS, `from 0 to ${MAX_DELAY_MS}`],
  times: [(value) => Number.isInteger(value) && (value as number) > 0, "a whole number above 0"],
};

function refuse(place: string, wanted: string): never {
  throw new StackstepError("invalid-argument", `The simulation's ${place} must be ${wanted}`);
}

function checkFault(fault: unknown, index: number): void {
  if (!isObject(fault)) refuse(`faults[${index}]`, "an object");
  for (const [key, value] of Object.entries(fault)) {
    const rule = own(FAULT_FIELDS, key);
    if (!rule) refuse(`faults[${index}]`, `made of ${Object.keys(FAULT_FIELDS).join(", ")}, and has ${key}`);
    if (value !== undefined && !rule[0](value)) refuse(`faults[${index}].${key}`, rule[1]);
  }
}

/** The settings that are given, checked and copied. They may come from a link or a lesson's file. */
export function checkedSettings(settings: SimulationSettings): SimulationSettings {
  if (!isObject(settings as unknown)) refuse("settings", "an object");
  const { faults, replaceOn, ...rest } = settings;
  const [stray] = Object.keys(rest);
  if (stray !== undefined) refuse("settings", `faults or replaceOn, not ${stray}`);
  if (faults !== undefined) {
    if (!Array.isArray(faults) || faults.length > MAX_FAULTS) refuse("faults", `a list of at most ${MAX_FAULTS}`);
    faults.forEach(checkFault);
  }
  if (replaceOn !== undefined && !isObject(replaceOn)) refuse("replaceOn", "an object");
  for (const [type, paths] of Object.entries(replaceOn ?? {})) {
    if (!Array.isArray(paths) || paths.some((path) => typeof path !== "string" || path === "")) {
      refuse(`replaceOn[${JSON.stringify(type)}]`, "a list of property paths");
    }
    for (const path of paths) parsePath(path);
  }
  return JSON.parse(JSON.stringify({ faults, replaceOn }));
}

// A saved plan on disk, in Pulumi's format.
import { readJson } from "../../formats/json.ts";
import { decodeText } from "../../formats/text.ts";
import { decodeValues } from "../../formats/values.ts";
import type { UpdatePlan } from "../../model/run.ts";
import { readInput, throughLinks, writeAtomically } from "./files.ts";

export const readPlanFile = async (path: string): Promise<UpdatePlan> =>
  readJson(decodeText(await readInput(path), path), { name: path }, (json) => decodeValues(json, -6)) as UpdatePlan;

/** The plan's secrets must be sealed. */
export const writePlanFile = async (path: string, plan: UpdatePlan): Promise<void> =>
  writeAtomically(await throughLinks(path), `${JSON.stringify(plan, null, 4)}\n`);

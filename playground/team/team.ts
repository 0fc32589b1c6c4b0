// A team's backend, as this browser reaches it through a gateway.
import { type Engine, openEngine } from "stackstep";
import { projectIn } from "../scene/program-text.ts";
import type { StackDraft, TeamAccess } from "../session/drafts.ts";

export interface Team extends TeamAccess {
  readonly engine: Engine;
}

export const accessOf = ({ engine: _, ...access }: Team): TeamAccess => access;

export const openTeam = async (access: TeamAccess): Promise<Team> => ({
  ...access,
  engine: await openEngine({ storage: "indexeddb", backend: access.gateway }),
});

/** The project of the program that the gateway hosts or offers, if it has one. */
export const gatewayProject = ({ project, yaml = "", programs }: TeamAccess): string | undefined =>
  project ?? projectIn(yaml) ?? programs?.[0]?.project;

/** A draft that runs the program which the gateway hosts for this project. */
export function hostedDraft(team: TeamAccess, project: string): StackDraft | undefined {
  if (team.program && team.project === project) return { yaml: "", hosted: true };
  const named = team.programs?.find((program) => program.project === project);
  return named && { yaml: "", hosted: true, hostedName: named.name };
}

/** The YAML that the gateway offers to start this project from. */
export const offeredYaml = ({ yaml }: TeamAccess, project: string): string | undefined =>
  yaml && (projectIn(yaml) ?? project) === project ? yaml : undefined;

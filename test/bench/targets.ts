// What each figure is held against. `faster` is the least ratio of theirs to ours, and `within` the most of ours to theirs.
import { AWKWARD, PHASES } from "./workloads.ts";

const phases = PHASES.map(([phase]) => phase);

export const TARGETS = [
  ...["create", "destroy"].map((phase) => ({ ours: `gateway ${phase}`, theirs: `pulumi ${phase}`, faster: 50 })),
  ...phases.map((phase) => ({ ours: `gateway ${phase}`, theirs: `pulumi unsafe ${phase}`, faster: 1 })),
  { ours: "worker preview", theirs: "pulumi preview", faster: 40 },
  { ours: "worker create", theirs: "floor", within: 3 },
  { ours: "typing", theirs: "pulumi small preview", faster: 25 },
  ...[...phases, "open"].map((phase) => ({ ours: `large ${phase}`, theirs: `worker ${phase}`, within: 12 })),
  { ours: "slow provider create", theirs: "best schedule", within: 1.15 },
  { ours: "large heap", theirs: "large export", within: 5 },
  ...Object.keys(AWKWARD).map((shape) => ({ ours: `${shape} large`, theirs: `${shape} base`, within: 12 })),
  ...["open", "storage"].map((what) => ({
    ours: `history late ${what}`,
    theirs: `history early ${what}`,
    within: 1.5,
  })),
];

export function judge(figures) {
  return TARGETS.flatMap((target) => {
    const [ours, theirs] = [figures[target.ours]?.median, figures[target.theirs]?.median];
    if (ours === undefined || theirs === undefined) return [];
    const ratio = target.faster ? theirs / ours : ours / theirs;
    return { ...target, ratio, met: target.faster ? ratio >= target.faster : ratio <= target.within };
  });
}

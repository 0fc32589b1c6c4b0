// What each figure is held against. `faster` is the least ratio of theirs to ours, and `within` the most of ours to theirs.
import { COMMAND_LINES } from "./command-line.ts";
import { AWKWARD, PATHS, PHASES } from "./workloads.ts";

const phases = PHASES.map(([phase]) => phase);
const ends = ["create", "destroy"];

const TARGETS = [
  ...ends.map((phase) => ({ ours: `gateway ${phase}`, theirs: `pulumi ${phase}`, faster: 50 })),
  ...phases.map((phase) => ({ ours: `gateway ${phase}`, theirs: `pulumi unsafe ${phase}`, faster: 3 })),
  ...phases.map((phase) => ({ ours: `gateway ${phase}`, theirs: `bare ${phase}`, within: 1.3 })),
  // A preview writes no checkpoint either way.
  { ours: "worker preview", theirs: "pulumi unsafe preview", faster: 50 },
  { ours: "worker create", theirs: "floor", within: 2 },
  { ours: "worker create bytes", theirs: "worker export", within: 2 },
  { ours: "typing", theirs: "pulumi small preview", faster: 50 },
  { ours: "long typing", theirs: "typing", within: 3 },
  { ours: "typescript typing", theirs: "mocked node", faster: 10 },
  ...ends.map((phase) => ({ ours: `bucket ${phase}`, theirs: `pulumi bucket ${phase}`, faster: 50 })),
  ...["gateway", "worker"].map((where) => ({
    ours: `distant ${where} create`,
    theirs: "distant best schedule",
    within: 1.5,
  })),
  ...["preview", ...ends].map((phase) => ({ ours: `terraform ${phase}`, theirs: `tofu ${phase}`, faster: 2 })),
  ...[...phases, "open"].map((phase) => ({ ours: `large ${phase}`, theirs: `worker ${phase}`, within: 12 })),
  { ours: "slow provider create", theirs: "best schedule", within: 1.15 },
  { ours: "large heap", theirs: "large export", within: 5 },
  ...Object.keys({ ...AWKWARD, ...PATHS, ...COMMAND_LINES }).map((name) => ({
    ours: `${name} large`,
    theirs: `${name} base`,
    within: 12,
  })),
  { ours: "long typescript", theirs: "typescript typing", within: 12 },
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

// Runs each delete as soon as those of its dependents are done.
import { MinHeap } from "../graph/heap.ts";
import { type DeleteNode, deleteGraph } from "../plan/delete-order.ts";
import type { Removal } from "../plan/steps.ts";
import type { Run } from "./run.ts";
import { runStep, type StepNeeds } from "./step-runner.ts";

/** Resolves to whether all of them succeeded. */
export async function runDeletes(
  run: StepNeeds & Pick<Run, "slots" | "pacer">,
  steps: readonly Removal[],
  when: "cascade" | "end",
): Promise<boolean> {
  const { ledger, outcome } = run;
  const byTurn = deleteGraph(ledger.olds, steps, when);
  const ready = new MinHeap();
  const attempts: Promise<void>[] = [];
  let allDone = true;
  const release = (nodes: DeleteNode[]) => {
    for (const node of nodes) {
      if (node.step) {
        ready.push(node.turn);
        attempts.push(run.slots.run(runNext, run.pacer));
      } else for (const next of unblock(node)) nodes.push(next);
    }
  };
  const unblock = ({ blocks }: DeleteNode) => blocks.filter((node) => --node.waitsFor === 0);

  // The delete is chosen when a slot comes free, so that one released meanwhile can go first.
  async function runNext(): Promise<void> {
    const node = byTurn[ready.pop() ?? -1];
    if (!node?.step) return;
    const spared = ledger.spared.has(node.step.old.key);
    if (spared) ledger.spareNeeds(node.step.old);
    if (spared || !(await runStep(run, node.step)).ok) allDone = false;
    if (!outcome.stopped) release(unblock(node));
  }

  release(byTurn.filter((node) => node.waitsFor === 0));
  for (const attempt of attempts) await attempt;
  return allDone && !outcome.stopped;
}

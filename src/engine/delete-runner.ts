import { MinHeap } from "../graph/heap.ts";
import type { Instance } from "../model/resource.ts";
import { type DeleteNode, deleteGraph } from "../plan/delete-order.ts";
import type { Step } from "../plan/steps.ts";
import type { Run } from "./run.ts";
import { runStep, spareNeeds } from "./step-runner.ts";

/**
 * Runs each delete as soon as those of its dependents are done. Among ready ones the order is Pulumi's: in a cascade
 * the last in the state goes first, and at the end of a run the deepest. Resolves to whether all of them succeeded.
 */
export async function runDeletes(run: Run, steps: readonly Step[], phase: "cascade" | "end"): Promise<boolean> {
  const nodes = deleteGraph(run.ledger.olds, steps);
  const byTurn = nodes.map((_, index) => nodes.length - 1 - index);
  if (phase === "end") byTurn.sort((a, b) => (nodes[b] as DeleteNode).depth - (nodes[a] as DeleteNode).depth);
  const turnOf = new Map(byTurn.map((index, turn) => [index, turn]));
  const waitingFor = nodes.map(() => 0);
  for (const { blocks } of nodes) for (const index of blocks) (waitingFor[index] as number)++;

  const ready = new MinHeap();
  const attempts: Promise<void>[] = [];
  let allDone = true;
  const release = (indexes: number[]) => {
    for (const index of indexes) {
      const { step, blocks } = nodes[index] as DeleteNode;
      if (step) {
        ready.push(turnOf.get(index) as number);
        attempts.push(run.slots.run(runNext));
      } else for (const next of unblock(blocks)) indexes.push(next);
    }
  };
  const unblock = (blocks: readonly number[]) => blocks.filter((index) => --(waitingFor[index] as number) === 0);

  // The delete is chosen when a slot comes free, so that one released meanwhile can go first.
  async function runNext(): Promise<void> {
    await run.pacer.breathe();
    const { step, blocks } = nodes[byTurn[ready.pop() as number] as number] as DeleteNode & { step: Step };
    const old = step.old as Instance;
    if (run.spared.has(old.key)) spareNeeds(run, old);
    const { ok } = run.spared.has(old.key) ? { ok: false } : await runStep(run, step);
    allDone &&= ok;
    if (!run.stopped) release(unblock(blocks));
  }

  release(byTurn.filter((index) => waitingFor[index] === 0));
  for (const attempt of attempts) await attempt;
  return allDone && !run.stopped;
}

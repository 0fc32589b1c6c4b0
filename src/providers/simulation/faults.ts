// Delays and fails provider calls, as the cloud's settings ask.
import type { Fault } from "../../api/cloud.ts";
import { StackstepError } from "../../model/errors.ts";
import { isUrn, nameOf, typeOf } from "../../model/urn.ts";
import { type CloudObject, InitFailedError } from "../../ports/provider.ts";
import { tokenKey } from "../schema/tokens.ts";
import type { World } from "./world.ts";

type Method = NonNullable<Fault["method"]>;

const isChanging = (method: Method) => method === "create" || method === "update" || method === "delete";

/** `target` is a resource's URN, or a function's token. */
function matches({ method: wanted, resource }: Fault, method: Method, target: string): boolean {
  if (wanted ? wanted !== method : !isChanging(method)) return false;
  if (resource === undefined || resource === target) return true;
  if (!isUrn(target)) return tokenKey(resource) === tokenKey(target);
  return resource === nameOf(target) || tokenKey(resource) === tokenKey(typeOf(target));
}

/** Any of the signals ends it early. */
function sleep(milliseconds: number, signals: readonly AbortSignal[]): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      for (const signal of signals) signal.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, signals.some(({ aborted }) => aborted) ? 0 : milliseconds);
    for (const signal of signals) signal.addEventListener("abort", wake);
  });
}

/** Runs a call under the faults that match it. A create or an update gives the object that it leaves behind. */
export type FaultInjector = <T>(method: Method, target: string, call: () => T | Promise<T>) => Promise<T>;

/** A preview meets faults as an update would, but counts them on its own, since it writes nothing. */
export function faultInjector(world: World, preview: boolean, endDelays: AbortSignal): FaultInjector {
  const previewed = new Map<Fault, number>();

  async function take(method: Method, target: string, faults: readonly Fault[]): Promise<Fault[]> {
    const isLive = (fault: Fault) => (fault.times ?? Number.POSITIVE_INFINITY) > (previewed.get(fault) ?? 0);
    const hit = faults.filter((fault) => isLive(fault) && matches(fault, method, target));
    const counted = hit.filter((fault) => fault.times !== undefined);
    if (preview) {
      for (const fault of counted) previewed.set(fault, (previewed.get(fault) ?? 0) + 1);
    } else if (counted.length > 0) {
      const left = faults.map((fault) =>
        counted.includes(fault) ? { ...fault, times: (fault.times ?? 0) - 1 } : fault,
      );
      await world.saveSettings({ ...world.settings(), faults: left.filter((fault) => fault.times !== 0) });
    }
    return hit;
  }

  return async (method, target, call) => {
    const { faults } = world.settings();
    if (!faults?.length) return call();
    const hit = await take(method, target, faults);
    const delay = Math.max(0, ...hit.map((fault) => fault.delayMs ?? 0));
    const hurry = new AbortController();
    const wait = delay > 0 ? sleep(delay, [endDelays, hurry.signal]) : Promise.resolve();
    const answer = wait.then(() => failing(hit.find((fault) => fault.fail)?.fail, method, call));
    const land = () => {
      hurry.abort();
      return answer.catch(() => {});
    };
    world.underWay.add(land);
    return answer.finally(() => world.underWay.delete(land));
  };
}

async function failing<T>(fail: Fault["fail"], method: Method, call: () => T | Promise<T>): Promise<T> {
  if (fail === undefined) return call();
  if (fail === "unhealthy" && (method === "create" || method === "update")) {
    throw new InitFailedError((await call()) as CloudObject, ["The object did not become healthy (a simulated fault)"]);
  }
  if (fail === "lost" && isChanging(method)) {
    await call();
    throw new StackstepError("outcome-unknown", `The answer to the ${method} call was lost (a simulated fault)`);
  }
  throw new StackstepError("provider-failed", `The cloud refused the ${method} call (a simulated fault)`);
}

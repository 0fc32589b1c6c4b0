// `stackstep/tools`: what a command line or a CI job needs beside the engine.
export { fromPulumiEvent, toPulumiEvent } from "../formats/events.ts";
export { changesOf, parseEventLog } from "../tools/event-log.ts";
export { describeEvent } from "../tools/event-text.ts";
export { describePlan, describeValue, type PlanText } from "../tools/plan-text.ts";
export { createSimulatedHost } from "../tools/simulated-host.ts";

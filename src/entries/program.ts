// `stackstep/program`: programs as functions, and dynamic providers.
export * from "../program/functions/index.ts";

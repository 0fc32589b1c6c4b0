export { NO_RUN, runEnvironment, wireRunInfo } from "../../program/nodejs/run-info.ts";

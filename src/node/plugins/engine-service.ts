export { type Log, outputLogger, routeEngine } from "../../rpc/monitor/engine-service.ts";

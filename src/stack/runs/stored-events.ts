export { eventKeeper, withoutSecrets as hidden } from "./history-events.ts";

// Node's network modules. Libraries read their tables and make agents as they load, which needs no network.
import { EventEmitter } from "node:events";
import { METHODS, maxHeaderSize, STATUS_CODES } from "unenv/node/http";
import { mapValues } from "../../../src/model/values.ts";
import { NO_NETWORK } from "../problems.ts";
import { absent } from "./absent.ts";

/** No class, as older libraries extend it by calling it. */
function Agent(this: object, options = {}): void {
  Object.assign(this, { options, maxSockets: Infinity, requests: {}, sockets: {}, freeSockets: {} });
}
Object.setPrototypeOf(Object.assign(Agent.prototype, { destroy() {} }), EventEmitter.prototype);
const agents = () => ({ Agent, globalAgent: Reflect.construct(Agent, []) });

const isIPv4 = (text: string) => /^((25[0-5]|(2[0-4]|1\d|[1-9])?\d)\.){4}$/.test(`${text}.`);

function isIPv6(text: string): boolean {
  const address = /^([\da-f:.]+)(%[\w.:-]+)?$/i.exec(text)?.[1];
  return address !== undefined && URL.canParse(`http://[${address}]`);
}

const present = {
  http: { ...agents(), METHODS, STATUS_CODES, maxHeaderSize },
  https: agents(),
  net: { isIPv4, isIPv6, isIP: (text: string) => (isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0) },
  http2: {},
  tls: {},
  dns: {},
  "dns/promises": {},
  dgram: {},
};

export const network = mapValues<object, object>(present, (members, name) => absent(name, members, NO_NETWORK));

// Node's own modules, by name.

import events from "node:events";
import stream from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { deflateSync, gunzipSync, gzipSync, inflateSync, unzlibSync, zlibSync } from "fflate";
import posix from "path-browserify";
import assert from "unenv/node/assert";
import asyncHooks from "unenv/node/async_hooks";
import nodeBuffer from "unenv/node/buffer";
import diagnosticsChannel from "unenv/node/diagnostics_channel";
import { builtinModules } from "unenv/node/module";
import os, { constants, userInfo } from "unenv/node/os";
import punycode from "unenv/node/punycode";
import querystring from "unenv/node/querystring";
import tty from "unenv/node/tty";
import url, { Url } from "unenv/node/url";
import { cached } from "../../../src/model/cached.ts";
import { mapValues } from "../../../src/model/values.ts";
import { fs } from "../disk.ts";
import { absent } from "./absent.ts";
import { nodeCrypto } from "./crypto.ts";
import { network } from "./network.ts";
import { timerPromises, timers } from "./timers.ts";
import { callbackify, types, util } from "./util.ts";

const { format } = posix;
const path = Object.assign(posix, {
  win32: absent("path.win32", { sep: "\\" }),
  toNamespacedPath: String,
  // The library is from before Node added the dot.
  format: (parts: Parameters<typeof format>[0]) =>
    format({ ...parts, ext: parts.ext?.replace(/^(?=[^.])/, ".") ?? "" }),
});

const converters = mapValues(
  {
    gzipSync: (bytes: Uint8Array) => gzipSync(bytes, { mtime: 0 }),
    gunzipSync,
    deflateSync: zlibSync,
    inflateSync: unzlibSync,
    deflateRawSync: deflateSync,
    inflateRawSync: inflateSync,
  },
  (convert) => (data: string) => Buffer.from(convert(Buffer.from(data))),
);

const zlib = Object.entries(converters).flatMap(([name, convert]) => [
  [name, convert],
  [name.replace("Sync", ""), callbackify(convert)],
]);

const modules = new Map<string, unknown>(
  Object.entries({
    ...network,
    assert,
    "assert/strict": assert.strict,
    async_hooks: asyncHooks,
    buffer: nodeBuffer,
    console,
    constants: { ...fs.constants, ...constants.errno },
    crypto: absent("crypto", nodeCrypto),
    diagnostics_channel: diagnosticsChannel,
    events,
    fs,
    "fs/promises": fs.promises,
    os: {
      ...os,
      homedir: () => process.env.HOME,
      hostname: () => "localhost",
      arch: () => process.arch,
      userInfo: () => ({ ...userInfo(), username: process.env.USER, homedir: process.env.HOME }),
    },
    path,
    "path/posix": path,
    perf_hooks: absent("perf_hooks", { performance }),
    process,
    punycode,
    querystring,
    stream,
    "stream/promises": Reflect.get(stream, "promises"),
    string_decoder: { StringDecoder },
    timers: { ...timers, promises: timerPromises },
    "timers/promises": timerPromises,
    tty,
    // The library's own `parse` prints a warning that Node does not.
    url: { ...url, parse: (text: string, query = false, slashes = false) => new Url().parse(text, query, slashes) },
    util,
    "util/types": types,
    zlib: absent("zlib", Object.fromEntries(zlib)),
  }),
);

export const isBuiltin = (name: string): boolean => name.startsWith("node:") || builtinModules.includes(name);

export function builtin(specifier: string): unknown {
  const name = specifier.replace(/^node:/, "");
  return cached(modules, name, () => absent(name));
}

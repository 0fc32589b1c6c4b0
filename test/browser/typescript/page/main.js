import * as client from "/dist/browser/index.js";
import * as typescript from "/dist/browser/typescript.js";

Object.assign(globalThis, { stackstep: { ...client, ...typescript } });

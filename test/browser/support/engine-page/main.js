import * as client from "/dist/browser/index.js";
import * as program from "/dist/browser/program.js";

Object.assign(globalThis, { stackstep: { ...program, ...client } });

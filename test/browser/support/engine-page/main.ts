import * as client from "stackstep";
import * as program from "stackstep/program";

Object.assign(globalThis, { stackstep: { ...program, ...client } });

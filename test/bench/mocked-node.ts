// Node, from its start to its end, running a program on Pulumi's SDK with mocks in place of an engine.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { transform } from "sucrase";
import { repository } from "../browser/support/index.ts";

const MOCKS = `
let made = 0;
require("@pulumi/pulumi").runtime.setMocks({
  newResource: ({ name, inputs }) => (made++, { id: name, state: { ...inputs, arn: "arn:" + name } }),
  call: ({ inputs }) => inputs,
}, "proj", "dev", true);
process.on("exit", () => console.log(made));
`;

/** The program is compiled beforehand, so Node loads no TypeScript compiler and checks no types. */
export async function timeMockedNode(program, count) {
  const { code } = transform(program, { transforms: ["typescript", "imports"] });
  const options = { cwd: repository, env: { PATH: process.env.PATH } };
  const start = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, ["-e", `${MOCKS}{${code}\n}`], options);
  if (Number(stdout) !== count) throw new Error(`Node made ${stdout.trim()} resources, and not ${count}`);
  return performance.now() - start;
}

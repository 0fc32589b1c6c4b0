// A browser optimises code only once it has run several times, so a spare sandbox practises what keeps no state.
import { readsOf } from "../../src/program/nodejs/reads/program.ts";
import { rehearse } from "./modules/compile.ts";
import { pause } from "./node/event-loop.ts";
import { sdkModule } from "./sdk/adapt.ts";

/** As much of the SDK's generated classes as is used here. */
interface Message {
  setObject(inputs: Message): Message;
  getObject(): Message;
  toJavaScript(): unknown;
  serializeBinary(): Uint8Array;
}
interface MessageClass {
  new (): Message;
  fromJavaScript(value: object): Message;
  deserializeBinary(bytes: Uint8Array): Message;
}
type Classes = Record<"Struct" | "RegisterResourceRequest" | "RegisterResourceResponse", MessageClass>;

const [ROUNDS, RESOURCES] = [6, 50];
const INPUTS = { name: "x", size: 1, isOn: true, list: ["a", "b"], tags: { a: "one", b: "two", c: "three" } };

const declaration = (_: unknown, i: number) =>
  `const r${i} = new aws.s3.Bucket(\`r\${${i}}\`, { size: ${i}, tags: { ...tags, of: "x", arn: r0.arn.apply((arn: string) => arn) } });\n`;
const PROGRAM = `import * as aws from "@pulumi/aws";\n${Array.from({ length: RESOURCES }, declaration).join("")}export const id = r0.id;`;

function rehearseMessages(): void {
  const { RegisterResourceRequest, RegisterResourceResponse } = sdkModule<Classes>("proto/resource_pb");
  const { Struct } = sdkModule<Classes>("node_modules/google-protobuf/google/protobuf/struct_pb");
  for (let i = 0; i < RESOURCES; i++)
    for (const type of [RegisterResourceRequest, RegisterResourceResponse]) {
      const bytes = new type().setObject(Struct.fromJavaScript(INPUTS)).serializeBinary();
      type.deserializeBinary(bytes).getObject().toJavaScript();
    }
}

const REHEARSALS = [
  () => rehearse(PROGRAM),
  () => readsOf("index.ts", (path) => (path === "index.ts" ? PROGRAM : undefined)),
  rehearseMessages,
];

let stopped = false;

export function stopRehearsing(): void {
  stopped = true;
}

/** The SDK must be unpacked. A run that comes meanwhile waits for one rehearsal at most. */
export async function rehearseUntilStopped(): Promise<void> {
  for (let round = 0; round < ROUNDS; round++)
    for (const rehearsal of REHEARSALS) {
      await pause();
      if (stopped) return;
      rehearsal();
    }
}

// What a spare sandbox does while it waits. Nothing here depends on a project, or runs code that reads its settings.
import { readsOf } from "../../src/program/nodejs/reads/program.ts";
import { type FetchedPart, MAIN_PART } from "../protocol.ts";
import { openPart, unpack } from "./install/services.ts";
import { rehearse } from "./modules/compile.ts";
import { parseAhead } from "./modules/loader.ts";
import { SDK, unpackedAhead } from "./modules/resolve.ts";
import { sdkModule } from "./sdk/adapt.ts";

const declaration = (_: unknown, i: number) =>
  `const r${i} = new aws.s3.Bucket(\`r\${${i}}\`, { size: ${i}, tags: { ...tags, of: "x", arn: r0.arn.apply((arn: string) => arn) } });\n`;
const REHEARSAL = `import * as aws from "@pulumi/aws";\n${Array.from({ length: 50 }, declaration).join("")}export const id = r0.id;`;

export async function warmUp(parts: readonly FetchedPart[]): Promise<void> {
  for (const fetched of parts) {
    const pack = await openPart(fetched);
    // Of a service, a program loads its index and the few classes that it names.
    const isLoaded = (file: string) => file.endsWith(fetched.part === MAIN_PART ? ".js" : "/index.js");
    for (const [file, text] of Object.entries(pack.files))
      if (isLoaded(file)) parseAhead(`/node_modules/${file}`, text);
    if (fetched.name !== SDK) continue;
    unpackedAhead.add(`/node_modules/${SDK}`);
    unpack(pack);
    for (const messages of ["resource", "provider", "engine", "callback"]) sdkModule(`proto/${messages}_pb`);
  }
  rehearse(REHEARSAL);
  readsOf("index.ts", (path) => (path === "index.ts" ? REHEARSAL : undefined));
}

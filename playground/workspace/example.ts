// The worked example of a first visit: one program deployed, and another in the editor.
import type { Properties, Stack, StackRef } from "stackstep";
import { type Draft, withText } from "../scene/draft.ts";
import type { StackDraft } from "../session/drafts.ts";

const program = (intro: string, engine: string, bucket: string, size: string) => `${intro}name: shop
runtime: yaml

resources:
  network:
    type: demo:Network
    properties:
      cidr: 10.0.0.0/16

  database:
    type: demo:Database
    properties:
      networkId: \${network.id}
      engine: ${engine}

  app-user:
    type: demo:DatabaseUser
    properties:
      name: app
      databaseId: \${database.id}

  web:
    type: demo:Server
    properties:
      networkId: \${network.id}
      size: ${size}
      env:
        DB_HOST: \${database.host}
        DB_PASSWORD: \${app-user.password}

  ${bucket}
    type: demo:Bucket
    properties:
      versioning: true

  www:
    type: demo:DnsRecord
    properties:
      name: www
      target: \${web.ip}

outputs:
  url: https://\${www.fqdn}
  database: \${database.connectionString}
`;

const INTRO = `# This shop is deployed already, and
# three lines have changed since.
# The plan shows what deploying them
# would do, and why. Edit anything.
`;

/** The program for a new stack, of which the example's introduction would not be true. */
export const copyOf = ({ yaml, files, policies, fromLink }: StackDraft): StackDraft => ({
  yaml: yaml.replace(INTRO, ""),
  files,
  policies,
  // Leave to run it was for one stack.
  fromLink: fromLink === undefined ? undefined : true,
});

export interface Example extends StackRef {
  readonly deployed: Draft;
  readonly edited: Draft;
  readonly config?: Properties | undefined;
}

export const EXAMPLE: Example = {
  project: "shop",
  stack: "dev",
  deployed: { yaml: program("", "mysql", "uploads:", "small") },
  edited: { yaml: program(INTRO, "postgres # was mysql", "media: # was uploads", "large # was small") },
};

export const emptyProgram = (project: string, mode: Stack["mode"]): string => `name: ${project}
runtime: yaml

# Press Ctrl+Space for types, properties and options.
resources:
${mode === "simulated" ? "  bucket:\n    type: demo:Bucket\n" : ""}`;

export function scriptProgram(project: string, script: string, file = "index.ts"): Draft {
  const yaml = `name: ${project}\nruntime: nodejs\n`;
  return { yaml, ...withText({ yaml }, file, script) };
}

const FIRST_BUCKET = `import * as aws from "@pulumi/aws";

// gcp, kubernetes, random and tls are built in too.
const bucket = new aws.s3.Bucket("bucket");

export const bucketName = bucket.id;
`;

export const emptyScript = (mode: Stack["mode"]): string =>
  `import * as pulumi from "@pulumi/pulumi";\n${mode === "simulated" ? FIRST_BUCKET : ""}`;

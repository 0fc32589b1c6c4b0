title: A queue, a function and a table
cloud: AWS
about: More memory changes a function in place. A new key replaces its table, and the plan follows that to each user.
config: { "aws:region": eu-west-1 }
program: |
  name: order-queue
  runtime: nodejs
script: |
  import * as aws from "@pulumi/aws";
  import * as pulumi from "@pulumi/pulumi";

  const key = "id";

  const queue = new aws.sqs.Queue("incoming", { visibilityTimeoutSeconds: 60 });

  const table = new aws.dynamodb.Table("orders", {
    billingMode: "PAY_PER_REQUEST",
    hashKey: key,
    attributes: [{ name: key, type: "S" }],
  });

  const role = new aws.iam.Role("worker-role", {
    assumeRolePolicy: aws.iam.assumeRolePolicyForPrincipal({ Service: "lambda.amazonaws.com" }),
  });

  const permissions = new aws.iam.RolePolicy("worker-permissions", {
    role: role.id,
    policy: pulumi.jsonStringify({
      Version: "2012-10-17",
      Statement: [
        { Effect: "Allow", Action: "dynamodb:PutItem", Resource: table.arn },
        { Effect: "Allow", Action: "sqs:*", Resource: queue.arn },
      ],
    }),
  });

  const worker = new aws.lambda.Function("worker", {
    role: role.arn,
    runtime: "nodejs22.x",
    handler: "index.handler",
    memorySize: 128,
    code: new pulumi.asset.AssetArchive({
      "index.mjs": new pulumi.asset.StringAsset("export const handler = async (event) => console.log(event);"),
    }),
    environment: { variables: { TABLE: table.name } },
  });

  new aws.lambda.EventSourceMapping(
    "deliveries",
    { eventSourceArn: queue.arn, functionName: worker.name },
    { dependsOn: permissions },
  );

  export const queueUrl = queue.url;
edits:
  - { find: 'const key = "id";', replace: 'const key = "orderId"; // was id' }
  - { find: "memorySize: 128,", replace: "memorySize: 512, // was 128" }

// A small estate on AWS, in Terraform's names, and the edits that are tried on it.

const policy = (Statement) => JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...Statement }] });
const trusting = (Service) => policy({ Action: "sts:AssumeRole", Principal: { Service } });
const allowing = (Action) => policy({ Action, Resource: "*" });
const reading = (Action) => policy({ Action, Principal: "*", Resource: "arn:aws:s3:::estate-site/*" });
const containers = (image) => JSON.stringify([{ name: "web", image, essential: true, memory: 128 }]);
const ingress = (port) => [{ protocol: "tcp", from_port: port, to_port: port, cidr_blocks: ["10.0.0.0/8"] }];
const tags = { team: "shop" };

/**
 * `token` is the type in Pulumi's own `aws`, and `renamed` the properties that it calls otherwise. `change` is made
 * in place, and applied. Each of `edits` is only planned. `importId` is for an object that is not imported by its ID.
 * Three have no tags, as moto does not keep those that they are created with.
 */
export const ESTATE = {
  vpc: {
    type: "aws_vpc",
    token: "ec2:Vpc",
    properties: { cidr_block: "10.0.0.0/16", tags },
    edits: [{ cidr_block: "10.0.0.0/17" }],
  },
  subnet: {
    type: "aws_subnet",
    token: "ec2:Subnet",
    properties: { vpc_id: "${vpc.id}", cidr_block: "10.0.1.0/24", availability_zone: "us-east-1a", tags },
    edits: [{ cidr_block: "10.0.2.0/24" }, { map_public_ip_on_launch: true }, { availability_zone: null }],
  },
  gateway: {
    type: "aws_internet_gateway",
    token: "ec2:InternetGateway",
    properties: { vpc_id: "${vpc.id}", tags },
    edits: [{ tags: null }],
  },
  routes: {
    type: "aws_route_table",
    token: "ec2:RouteTable",
    properties: { vpc_id: "${vpc.id}", tags },
    edits: [{ route: [{ cidr_block: "0.0.0.0/0", gateway_id: "${gateway.id}" }] }],
  },
  firewall: {
    type: "aws_security_group",
    token: "ec2:SecurityGroup",
    renamed: { ingress: "ingress" },
    properties: { name: "web", description: "Web", vpc_id: "${vpc.id}", ingress: ingress(80), tags },
    edits: [{ description: "The web" }, { ingress: ingress(443) }, { name: "www" }, { revoke_rules_on_delete: true }],
  },
  volume: {
    type: "aws_ebs_volume",
    token: "ebs:Volume",
    properties: { availability_zone: "us-east-1a", size: 8, type: "gp2", tags },
    edits: [{ size: 16 }, { type: "gp3" }, { encrypted: true }, { availability_zone: "us-east-1b" }],
  },
  template: {
    type: "aws_launch_template",
    token: "ec2:LaunchTemplate",
    properties: { name: "web", instance_type: "t3.micro" },
    change: { instance_type: "t3.small" },
    edits: [{ instance_type: "t3.large" }, { name: "www" }, { key_name: "admin" }, { monitoring: { enabled: true } }],
  },
  options: {
    type: "aws_vpc_dhcp_options",
    token: "ec2:VpcDhcpOptions",
    properties: { domain_name: "example.com", ntp_servers: ["10.0.0.2"] },
    edits: [{ domain_name: "example.org" }, { ntp_servers: ["10.0.0.2", "10.0.0.3"] }],
  },
  targets: {
    type: "aws_lb_target_group",
    token: "lb:TargetGroup",
    properties: { name: "web", port: 80, protocol: "HTTP", vpc_id: "${vpc.id}", tags },
    edits: [{ port: 8080 }, { deregistration_delay: "60" }, { health_check: { path: "/up" } }, { target_type: "ip" }],
  },
  bucket: {
    type: "aws_s3_bucket",
    token: "s3:Bucket",
    properties: { bucket: "estate-site" },
    edits: [{ bucket: "estate-www" }, { object_lock_enabled: true }],
  },
  page: {
    type: "aws_s3_object",
    token: "s3:BucketObjectv2",
    properties: { bucket: "${bucket.id}", key: "index.html", content_type: "text/html", tags },
    importId: ({ bucket, key }) => `${bucket}/${key}`,
    edits: [{ key: "home.html" }, { content: "Hello" }, { cache_control: "no-cache" }],
  },
  readers: {
    type: "aws_s3_bucket_policy",
    token: "s3:BucketPolicy",
    properties: { bucket: "${bucket.id}", policy: reading("s3:GetObject") },
    change: { policy: reading("s3:GetObjectTagging") },
    edits: [{ policy: reading("s3:GetObjectVersion") }],
  },
  role: {
    type: "aws_iam_role",
    token: "iam:Role",
    properties: { name: "worker", assume_role_policy: trusting("ecs-tasks.amazonaws.com"), tags },
    edits: [{ assume_role_policy: trusting("ec2.amazonaws.com") }, { path: "/shop/" }],
  },
  inline: {
    type: "aws_iam_role_policy",
    token: "iam:RolePolicy",
    properties: { name: "logs", role: "${role.name}", policy: allowing("logs:PutLogEvents") },
    change: { policy: allowing("logs:GetLogEvents") },
    edits: [{ name: "logging" }, { policy: allowing("logs:*") }],
  },
  managed: {
    type: "aws_iam_policy",
    token: "iam:Policy",
    properties: { name: "reader", description: "Reads", policy: allowing("s3:GetObject"), tags },
    edits: [{ description: "Reads the site" }, { policy: allowing("s3:ListBucket") }],
  },
  user: {
    type: "aws_iam_user",
    token: "iam:User",
    properties: { name: "deployer", tags },
    edits: [{ name: "releaser" }, { path: "/robots/" }, { path: "/" }],
  },
  table: {
    type: "aws_dynamodb_table",
    token: "dynamodb:Table",
    properties: {
      name: "orders",
      billing_mode: "PAY_PER_REQUEST",
      hash_key: "id",
      attribute: [{ name: "id", type: "S" }],
      tags,
    },
    edits: [
      { hash_key: "key", attribute: [{ name: "key", type: "S" }] },
      {
        range_key: "at",
        attribute: [
          { name: "id", type: "S" },
          { name: "at", type: "N" },
        ],
      },
      { point_in_time_recovery: { enabled: true } },
      { table_class: "STANDARD_INFREQUENT_ACCESS" },
    ],
  },
  topic: {
    type: "aws_sns_topic",
    token: "sns:Topic",
    properties: { name: "orders", tags },
    edits: [{ display_name: "Orders" }, { name: "sales" }, { kms_master_key_id: "alias/aws/sns" }],
  },
  logs: {
    type: "aws_cloudwatch_log_group",
    token: "cloudwatch:LogGroup",
    properties: { name: "/shop/web", retention_in_days: 7, tags },
    edits: [{ retention_in_days: 30 }, { log_group_class: "INFREQUENT_ACCESS" }, { name: "/shop/www" }],
  },
  rule: {
    type: "aws_cloudwatch_event_rule",
    token: "cloudwatch:EventRule",
    properties: { name: "nightly", schedule_expression: "rate(1 day)", tags },
    edits: [{ schedule_expression: "rate(2 days)" }, { event_bus_name: "shop" }, { description: "Every night" }],
  },
  parameter: {
    type: "aws_ssm_parameter",
    token: "ssm:Parameter",
    properties: { name: "/shop/colour", type: "String", value: "red", tags },
    edits: [{ value: "blue" }, { name: "/shop/color" }, { data_type: "aws:ec2:image" }],
  },
  vault: {
    type: "aws_secretsmanager_secret",
    token: "secretsmanager:Secret",
    properties: { name: "shop", description: "The shop's", tags },
    edits: [{ description: "Ours" }, { name: "store" }, { kms_key_id: "alias/aws/secretsmanager" }],
  },
  images: {
    type: "aws_ecr_repository",
    token: "ecr:Repository",
    properties: { name: "web", tags },
    edits: [
      { image_tag_mutability: "IMMUTABLE" },
      { image_scanning_configuration: { scan_on_push: true } },
      { encryption_configuration: [{ encryption_type: "KMS" }] },
    ],
  },
  task: {
    type: "aws_ecs_task_definition",
    token: "ecs:TaskDefinition",
    properties: { family: "web", container_definitions: containers("web:1"), task_role_arn: "${role.arn}", tags },
    importId: ({ arn }) => arn,
    edits: [{ container_definitions: containers("web:2") }, { cpu: "256" }, { volume: [{ name: "data" }] }],
  },
  profile: {
    type: "aws_iam_instance_profile",
    token: "iam:InstanceProfile",
    properties: { name: "worker", role: "${role.name}", tags },
    edits: [{ role: null }, { path: "/shop/" }],
  },
  api: {
    type: "aws_apigatewayv2_api",
    token: "apigatewayv2:Api",
    properties: { name: "shop", protocol_type: "HTTP", description: "One" },
    change: { description: "Two" },
    edits: [{ name: "store" }, { protocol_type: "WEBSOCKET" }],
  },
};

export const NAMES = Object.keys(ESTATE);

/** What is applied as the estate's change: each resource's own, or else other tags. */
export const CHANGE = Object.fromEntries(NAMES.map((name) => [name, ESTATE[name].change ?? { tags: { team: "web" } }]));

/** What someone else then does: they undo that change, or give other tags again. */
export const DRIFT = Object.fromEntries(
  NAMES.map((name) => [name, ESTATE[name].change ? {} : { tags: { team: "ops" } }]),
);

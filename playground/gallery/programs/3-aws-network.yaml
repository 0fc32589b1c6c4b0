title: A network in two zones
cloud: AWS
about: Resources are named by their place in a list. Taking out the first zone renumbers the other, and replaces what is in it.
config: { "aws:region": eu-west-1 }
program: |
  name: network
  runtime: nodejs
script: |
  import * as aws from "@pulumi/aws";
  import * as pulumi from "@pulumi/pulumi";

  const zones = ["eu-west-1a", "eu-west-1b"];

  const vpc = new aws.ec2.Vpc("vpc", { cidrBlock: "10.0.0.0/16" });

  class Zone extends pulumi.ComponentResource {
    constructor(name: string, availabilityZone: string, cidrBlock: string) {
      super("network:index:Zone", name);
      const subnet = new aws.ec2.Subnet(
        `${name}-subnet`,
        { vpcId: vpc.id, availabilityZone, cidrBlock },
        { parent: this },
      );
      new aws.ec2.Instance(
        `${name}-server`,
        { ami: "ami-0123456789abcdef0", instanceType: "t3.micro", subnetId: subnet.id },
        { parent: this },
      );
    }
  }

  zones.forEach((zone, i) => new Zone(`zone-${i}`, zone, `10.0.${i}.0/24`));

  export const vpcId = vpc.id;
edits:
  - { find: '["eu-west-1a", "eu-west-1b"];', replace: '["eu-west-1b"]; // eu-west-1a came first' }

title: Two services from one component
cloud: Kubernetes
about: One more label reaches a selector, which cannot change. With a fixed name, each deployment is deleted before it is made.
program: |
  name: services
  runtime: nodejs
script: |
  import * as k8s from "@pulumi/kubernetes";
  import * as pulumi from "@pulumi/pulumi";

  const { metadata } = new k8s.core.v1.Namespace("shop", { metadata: { name: "shop" } });

  class App extends pulumi.ComponentResource {
    constructor(name: string, image: string, port: number) {
      super("services:index:App", name);
      const labels = { app: name };
      new k8s.apps.v1.Deployment(
        `${name}-pods`,
        {
          metadata: { name, namespace: metadata.name },
          spec: {
            selector: { matchLabels: labels },
            template: { metadata: { labels }, spec: { containers: [{ name, image }] } },
          },
        },
        { parent: this },
      );
      new k8s.core.v1.Service(
        `${name}-address`,
        { metadata: { name, namespace: metadata.name }, spec: { selector: labels, ports: [{ port }] } },
        { parent: this },
      );
    }
  }

  new App("web", "nginx:1.27", 80);
  new App("cache", "redis:7", 6379);
edits:
  - { find: "{ app: name };", replace: '{ app: name, team: "shop" }; // team is new' }

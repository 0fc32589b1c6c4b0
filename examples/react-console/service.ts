export interface Service {
  readonly domain: string;
  readonly servers: number;
  readonly size: string;
}

/** The service as a Pulumi YAML program. Written as JSON, so that nothing a user types can change its structure. */
export function programOf({ domain, servers, size }: Service): string {
  const names = Array.from({ length: servers }, (_, index) => `server${index + 1}`);
  const server = { type: "demo:index:Server", properties: { networkId: "${network.id}", size } };
  return JSON.stringify({
    name: "services",
    runtime: "yaml",
    resources: {
      network: { type: "demo:index:Network", properties: { cidr: "10.0.0.0/16" } },
      ...Object.fromEntries(names.map((name) => [name, server])),
      balancer: {
        type: "demo:index:LoadBalancer",
        properties: { networkId: "${network.id}", serverIds: names.map((name) => `\${${name}.id}`) },
      },
      dns: {
        type: "demo:index:DnsRecord",
        // `$$` is a plain dollar sign, where `${` would start a reference.
        properties: { name: domain.replaceAll("$", () => "$$"), type: "CNAME", target: "${balancer.address}" },
      },
    },
    outputs: { address: "${dns.fqdn}" },
  });
}

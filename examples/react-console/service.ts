import { defineProgram, type ProgramContext } from "stackstep/program";

/** The config of a stack that has none yet. */
export const DEFAULTS = { domain: "shop", servers: "2", size: "small" };

function service({ resource, config }: ProgramContext) {
  const network = resource("demo:index:Network", "network", { cidr: "10.0.0.0/16" });
  const servers = Array.from({ length: config.requireNumber("servers") }, (_, index) =>
    resource("demo:index:Server", `server${index + 1}`, { networkId: network.id, size: config.require("size") }),
  );
  const balancer = resource<{ address: string }>("demo:index:LoadBalancer", "balancer", {
    networkId: network.id,
    serverIds: servers.map(({ id }) => id),
  });
  const dns = resource<{ fqdn: string }>("demo:index:DnsRecord", "dns", {
    name: config.require("domain"),
    type: "CNAME",
    target: balancer.address,
  });
  return { address: dns.fqdn };
}

/** The component's outputs are the stack's. History records the name and the version. */
export const program = defineProgram(({ component }) => component("acme:index:Service", "service", service), {
  name: "service",
  version: "1.0.0",
});

import { afterAll } from "vitest";
import { serveProvider } from "../../src/entries/gateway.ts";
import { createSimulation } from "../../src/providers/simulation/simulation.ts";
import { memorySimulationStore } from "../../src/providers/simulation/store.ts";
import { connect } from "../../src/rpc/connect.ts";
import { describeProviderContract, RUN } from "../providers/contract.ts";

const servers = [];
afterAll(() => Promise.all(servers.map((server) => server.close())));

for (const protocol of ["connect", "grpc-web"]) {
  describeProviderContract(`the simulation over ${protocol}`, async () => {
    const server = await serveProvider((await createSimulation({ store: memorySimulationStore() })).host);
    servers.push(server);
    return connect({ providers: { demo: { url: `${server.url}/demo`, protocol } } }).host.load(
      { name: "demo" },
      RUN,
      () => {},
    );
  });
}

// A program of ours as a language host that the Pulumi CLI can run.
import { grpc, js, make, pb, rpc, serve, struct } from "./grpc.ts";

function toAlias({ urn, name, type, stack, project, parent, noParent }) {
  if (urn) return make(pb.Alias, { urn });
  return make(pb.Alias, {
    spec: make(pb.Alias.Spec, { name, type, stack, project, parenturn: parent, noparent: noParent }),
  });
}

function dialMonitor(address) {
  const client = new rpc.ResourceMonitorClient(address, grpc.credentials.createInsecure());
  const send = (method, request) =>
    new Promise((resolve, reject) => client[method](request, (e, response) => (e ? reject(e) : resolve(response))));
  const common = (r) => ({
    type: r.type,
    name: r.name,
    parent: r.parent,
    provider: r.provider,
    version: r.version,
    dependenciesList: r.dependencies,
    additionalsecretoutputsList: r.additionalSecretOutputs,
    acceptsecrets: true,
    acceptresources: true,
  });
  return {
    close: () => client.close(),
    async registerResource(r) {
      const request = make(pb.RegisterResourceRequest, {
        ...common(r),
        custom: r.custom,
        object: struct(r.inputs),
        protect: r.protect,
        deletebeforereplace: r.deleteBeforeReplace,
        deletebeforereplacedefined: r.deleteBeforeReplace !== undefined,
        ignorechangesList: r.ignoreChanges,
        replaceonchangesList: r.replaceOnChanges,
        importid: r.import,
        retainondelete: r.retainOnDelete,
        deletedwith: r.deletedWith,
        customtimeouts: r.customTimeouts && make(pb.RegisterResourceRequest.CustomTimeouts, r.customTimeouts),
        aliasesList: r.aliases?.map(toAlias),
        aliasspecs: true,
        supportspartialvalues: true,
        supportsresultreporting: true,
      });
      for (const [key, urnsList] of Object.entries(r.propertyDependencies ?? {})) {
        request
          .getPropertydependenciesMap()
          .set(key, make(pb.RegisterResourceRequest.PropertyDependencies, { urnsList }));
      }
      const response = await send("registerResource", request);
      return {
        urn: response.getUrn(),
        id: response.getId(),
        outputs: js(response.getObject()),
        failed: [undefined, "failed", "skipped"][response.getResult()],
      };
    },
    async readResource(r) {
      const response = await send(
        "readResource",
        make(pb.ReadResourceRequest, { ...common(r), id: r.id, properties: struct(r.inputs) }),
      );
      return { urn: response.getUrn(), id: r.id, outputs: js(response.getProperties()) };
    },
    async invoke(r) {
      const response = await send(
        "invoke",
        make(pb.ResourceInvokeRequest, {
          tok: r.type,
          args: struct(r.inputs),
          provider: r.provider,
          version: r.version,
        }),
      );
      return { outputs: js(response.getReturn()) };
    },
    registerResourceOutputs: (urn, outputs) =>
      send("registerResourceOutputs", make(pb.RegisterResourceOutputsRequest, { urn, outputs: struct(outputs) })),
  };
}

export function serveProgram(program) {
  return serve(rpc.LanguageRuntimeService, {
    getRequiredPlugins: () => new pb.GetRequiredPluginsResponse(),
    async run(request) {
      const monitor = dialMonitor(request.getMonitorAddress());
      try {
        await program(monitor, { preview: request.getDryrun() });
        return new pb.RunResponse();
      } catch (error) {
        return make(pb.RunResponse, { error: error.message });
      } finally {
        monitor.close();
      }
    },
  });
}

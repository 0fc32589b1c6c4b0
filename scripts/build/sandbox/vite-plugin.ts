// Gives the playground the sandbox's files, under `sandbox/`. The dev server makes none before it is asked for it.
import { join, resolve } from "node:path";
import { lookup } from "mrmime";
import type { Plugin } from "vite";

export function sandboxPlugin(playground: string): Plugin {
  return {
    name: "stackstep-sandbox",
    configureServer(server) {
      let files: Promise<Map<string, () => unknown>> | undefined;
      server.middlewares.use("/sandbox", async (request, response, next) => {
        try {
          files ??= import("./files.ts").then(({ sandboxFiles }) => sandboxFiles());
          const path = request.url?.slice(1).split("?")[0] ?? "";
          const body = await (await files).get(path)?.();
          response
            .writeHead(body ? 200 : 404, { "content-type": lookup(path) ?? "application/octet-stream" })
            .end(body);
        } catch (error) {
          next(error);
        }
      });
    },
    async writeBundle({ dir = "" }) {
      if (resolve(this.environment.config.root) !== resolve(playground)) return;
      await (await import("./files.ts")).buildSandbox(join(dir, "sandbox"));
    },
  };
}

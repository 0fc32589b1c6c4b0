// The server's half of sharing: a gateway on a folder, mounted in Vite's server as it would be in your own.
import { createGateway } from "stackstep/gateway";
import type { PreviewServer, UserConfig, ViteDevServer } from "vite";

const DEPLOYERS = ["alice", "bob"];

function mountGateway({ middlewares }: ViteDevServer | PreviewServer) {
  const gateway = createGateway({
    basePath: "/gateway",
    backend: process.env.BACKEND ?? `${new URL(".stacks", import.meta.url)}?create_dir=true`,
    // This believes whatever the page says. A real console checks its own session here.
    authenticate: ({ headers }) => headers["x-user"]?.toString(),
    authorize: (user, _stack, action) => DEPLOYERS.includes(user) || action === "read" || action === "preview",
  });
  middlewares.use((request, response, next) => gateway.handle(request, response) || next());
}

export default {
  plugins: [{ name: "gateway", configureServer: mountGateway, configurePreviewServer: mountGateway }],
} satisfies UserConfig;

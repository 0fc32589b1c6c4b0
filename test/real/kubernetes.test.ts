// terraform-provider-kubernetes on a real API server, from Chromium through the gateway.
import { expect, test } from "vitest";
import { startKubernetes } from "./support/kubernetes.ts";
import { setUpProfiles } from "./support/tabs.ts";
import { terraformStack } from "./support/terraform.ts";

const { newTab } = setUpProfiles();

const CORE = "/api/v1/namespaces/shop";
const DEPLOYMENTS = "/apis/apps/v1/namespaces/shop/deployments";
const named = (name) => ({ name, namespace: "${shop.metadata.name}" });

function program({ colour = "red", image = "web:1", app = "web", web = {}, more = {} } = {}) {
  const template = { metadata: { labels: { app } }, spec: { containers: [{ name: "web", image }] } };
  const manifest = {
    apiVersion: "v1",
    kind: "LimitRange",
    metadata: {
      name: "limits",
      namespace: "default",
      labels: { colour: "${settings.data.colour}", made: "${shop.metadata.uid}" },
    },
    spec: { limits: [{ type: "Pod", max: { cpu: "2" } }] },
  };
  return {
    resources: {
      shop: { type: "kubernetes:NamespaceV1", properties: { metadata: { name: "shop" } } },
      settings: { type: "kubernetes:ConfigMapV1", properties: { metadata: named("settings"), data: { colour } } },
      login: { type: "kubernetes:SecretV1", properties: { metadata: named("login"), data: { password: "hunter2!" } } },
      token: {
        type: "kubernetes:SecretV1",
        properties: { metadata: named("token"), dataWo: { token: "hunter2?" }, dataWoRevision: 1 },
      },
      web: {
        type: "kubernetes:DeploymentV1",
        properties: {
          metadata: named("web"),
          waitForRollout: Boolean(web.customTimeouts),
          spec: { replicas: "2", selector: { matchLabels: { app } }, template },
        },
        options: web,
      },
      limits: { type: "kubernetes:Manifest", properties: { manifest } },
      ...more,
    },
  };
}

test("objects are created, changed, drifted, refreshed, imported and destroyed, and one is left half made", async () => {
  const [{ api, env }, page] = await Promise.all([startKubernetes(), newTab()]);
  const stack = await terraformStack(page, ["kubernetes"], env);
  const limits = () => api("/api/v1/namespaces/default/limitranges/limits");

  // The manifest has an unknown in it.
  const planned = await stack.run("preview", program());
  expect([planned.ops.limits, planned.diagnostics]).toEqual(["create", []]);

  // With no node, no pod ever runs. The deployment exists all the same, and the next run must not make another.
  const stuck = await stack.attempt("up", program({ web: { customTimeouts: { create: "15s" } } }), {
    continueOnError: true,
  });
  expect(stuck.changes.filter(({ status }) => status === "failed").map(({ name }) => name)).toEqual(["web"]);
  const { uid } = (await api(`${DEPLOYMENTS}/web`)).metadata;
  expect((await stack.run("up", program())).ops).toEqual({ web: "update" });
  expect((await api(`${DEPLOYMENTS}/web`)).metadata.uid).toBe(uid);
  expect((await api(`${CORE}/secrets/login`)).data).toEqual({ password: btoa("hunter2!") });
  expect((await api(`${CORE}/secrets/token`)).data).toEqual({ token: btoa("hunter2?") });
  expect(JSON.stringify([stuck, await stack.call("snapshot")])).not.toContain("hunter2");
  expect((await limits()).spec.limits).toEqual([{ type: "Pod", max: { cpu: "2" } }]);
  expect((await stack.run("preview", program())).ops).toEqual({});

  const edits = { colour: "blue", image: "web:2" };
  const changed = await stack.run("up", program(edits));
  expect(changed.ops).toEqual({ settings: "update", web: "update", limits: "update" });
  expect(changed.changes.find(({ name }) => name === "web").diff).toEqual([
    {
      path: "spec.template.spec.containers[0].image",
      kind: "update",
      replaces: false,
      before: "web:1",
      after: "web:2",
    },
  ]);
  expect((await api(`${DEPLOYMENTS}/web`)).spec.template.spec.containers[0].image).toBe("web:2");
  expect((await limits()).metadata.labels).toMatchObject({ colour: "blue" });

  await api(`${CORE}/configmaps/settings`, { data: { colour: "green" } });
  expect((await stack.run("refresh")).ops).toEqual({ settings: "update" });
  // A selector cannot change.
  const last = { ...edits, app: "site" };
  expect((await stack.run("up", program(last))).ops).toEqual({ settings: "update", web: "replace" });
  expect((await api(`${CORE}/configmaps/settings`)).data).toEqual({ colour: "blue" });
  expect((await api(DEPLOYMENTS)).items.map(({ spec }) => spec.selector.matchLabels)).toEqual([{ app: "site" }]);

  const options = { import: "kube-public", retainOnDelete: true };
  const more = {
    public: { type: "kubernetes:NamespaceV1", properties: { metadata: { name: "kube-public" } }, options },
  };
  expect((await stack.run("up", program({ ...last, more }))).ops).toEqual({ public: "import" });

  await stack.run("destroy");
  expect([(await api(CORE)).code, (await limits()).code]).toEqual([404, 404]);
});

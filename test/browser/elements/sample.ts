// A plan with a row of each kind.
import { BLINDED, UNKNOWN } from "../../../src/model/values.ts";
import { change, urn } from "../../elements/changes.ts";

export const HOSTILE = '<img src=x onerror="document.title=1">';
const root = urn("shop-dev", "pulumi:pulumi:Stack");
const child = (name, op, more = {}) => change(name, op, { parent: root, reason: { kind: "unchanged" }, ...more });
const from = (name, path) => ({ dependencies: [{ urn: urn(name), properties: [path] }] });
const unknown = (path, name, output) => [{ path, unknown: true, from: [{ urn: urn(name), output }] }];
const edit = (path, before, after, replaces = false) => ({ path, kind: "update", before, after, replaces });

export const SAMPLE = [
  change("shop-dev", "same", { urn: root, type: "pulumi:pulumi:Stack", custom: false }),
  child("net", "same", { protect: true }),
  child("web", "replace", {
    ...from("net", "networkId"),
    certainty: "will",
    diff: [edit("env.TOKEN", BLINDED, BLINDED), edit("image", "linux-12", "linux-13", true)],
    reason: { kind: "replacing-inputs-changed", by: "provider", causes: [{ path: "image", from: [] }] },
  }),
  child("dns", "replace", {
    ...from("web", "target"),
    certainty: "may",
    diff: [edit("target", "203.0.113.7", UNKNOWN, true)],
    reason: {
      kind: "replacing-inputs-changed",
      by: "provider",
      uncertain: true,
      causes: unknown("target", "web", "ip"),
    },
  }),
  child("monitor", "update", {
    ...from("dns", "host"),
    ignored: ["interval"],
    diff: [edit("host", "www.example.com", UNKNOWN)],
    reason: { kind: "inputs-changed", causes: unknown("host", "dns", "fqdn") },
  }),
  child("site", "same", { custom: false }),
  child("uploads", "create", {
    parent: urn("site"),
    reason: { kind: "new" },
    rename: { from: urn("files"), alias: { name: "files" } },
  }),
  child(HOSTILE, "create", {
    reason: { kind: "new" },
    diff: [{ path: HOSTILE, kind: "add", replaces: false, after: HOSTILE }],
  }),
  child("cache", "same", { ...from("net", "networkId"), status: "skipped", reason: { kind: "not-targeted" } }),
  child("files", "delete", { reason: { kind: "removed" } }),
];

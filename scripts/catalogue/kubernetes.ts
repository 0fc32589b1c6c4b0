// What Pulumi's Kubernetes provider replaces. It wraps no Terraform provider, and decides by kind, with no cluster.
import { cached } from "../../src/model/cached.ts";
import { mapValues } from "../../src/model/values.ts";
import { type Answer, type Fields, type Member, type Type, withObjects } from "./model.ts";

const words = (text: string) => text.trim().split(/\s+/);
const under = (prefix: string, names: string) => words(names).map((name) => `${prefix}.${name}`);

const CONTAINER = `args command env image imagePullPolicy lifecycle livenessProbe ports readinessProbe resources
  securityContext stdin stdinOnce terminationMessagePath terminationMessagePolicy tty volumeDevices volumeMounts workingDir`;

/** By the token's module and kind. A change at or under a path replaces. */
const REPLACING: readonly (readonly [RegExp, readonly string[]])[] = [
  [/^apps\/v1(beta2)?:(DaemonSet|Deployment)$/, ["spec.selector"]],
  [
    /:StatefulSet$/,
    under("spec", "podManagementPolicy revisionHistoryLimit selector serviceName volumeClaimTemplates"),
  ],
  [/^batch\/.*:Job$/, under("spec", "completions parallelism selector template")],
  [/^core\/v1:ConfigMap$/, ["binaryData", "data"]],
  [/^core\/v1:PersistentVolumeClaim$/, under("spec", "accessModes selector storageClassName volumeName")],
  [/^core\/v1:ResourceQuota$/, ["spec.scopes"]],
  [/^core\/v1:Secret$/, ["data", "stringData", "type"]],
  [/^core\/v1:Service$/, ["spec.clusterIP"]],
  [/^helm\.sh\/v3:Release$/, ["name", "namespace"]],
  [/^policy\/v1beta1:PodDisruptionBudget$/, ["spec"]],
  [/:(Cluster)?RoleBinding$/, ["roleRef"]],
  [/^storage\.k8s\.io\/v1:StorageClass$/, ["parameters", "provisioner"]],
  [
    /^core\/v1:PersistentVolume$/,
    under(
      "spec",
      `awsElasticBlockStore azureDisk azureFile cephfs cinder csi fc flexVolume flocker gcePersistentDisk glusterfs
      hostPath iscsi local nfs photonPersistentDisk portworxVolume quobyte rbd scaleIO storageos vsphereVolume`,
    ),
  ],
  [
    /^core\/v1:Pod$/,
    [
      ...under(
        "spec",
        `affinity automountServiceAccountToken dnsConfig dnsPolicy enableServiceLinks hostAliases hostIPC hostNetwork
        hostPID hostname imagePullSecrets nodeName nodeSelector overhead preemptionPolicy priority priorityClassName
        readinessGates restartPolicy runtimeClassName schedulerName securityContext serviceAccount serviceAccountName
        shareProcessNamespace subdomain terminationGracePeriodSeconds volumes`,
      ),
      ...under("spec.containers", CONTAINER),
      ...under("spec.initContainers", CONTAINER),
    ],
  ],
];
const IDENTITY = ["metadata.name", "metadata.namespace"];

const ALWAYS: Answer = { on: { add: "will", remove: "will", up: "will", down: "will" } };
const NEVER: Answer = { on: {} };

/** `whole` makes a field's answer hold for all that is in it, which keeps the types that kinds share unchanged. */
function answered(fields: Fields, paths: readonly string[]): Fields {
  return mapValues(fields, (field, name) => {
    const inner = paths.flatMap((path) => (path.startsWith(`${name}.`) ? path.slice(name.length + 1) : []));
    if (inner.length === 0) return { ...field, answer: { ...(paths.includes(name) ? ALWAYS : NEVER), whole: true } };
    return { ...field, answer: NEVER, type: withObjects(field.type, (each) => answered(each, inner)) };
  });
}

/** The SDK calls every output required. A cluster adds only a status, and these. */
const FILLED_IN =
  /\.(\w+Status|LoadBalancerIngress)\.(?!conditions|ports)\w+$|ObjectMeta\.(name|namespace|uid)$|\.ServiceSpec\.clusterIP$/;
const loosened = new Map<string, Fields>();

function asFilledIn(type: Type): Type {
  if ("element" in type) return { ...type, element: asFilledIn(type.element) };
  if (type.kind === "union") return { ...type, options: type.options.map(asFilledIn) };
  if (type.kind !== "object") return type;
  const loosen = () =>
    mapValues(type.fields(), (field, key) => ({
      ...field,
      type: asFilledIn(field.type),
      required: FILLED_IN.test(`${type.name}.${key}`),
    }));
  return { ...type, fields: () => cached(loosened, type.name, loosen) };
}

export function withKubernetesAnswers(member: Member): Member {
  const kind = member.token.replace("kubernetes:", "");
  if (member.component || kind.startsWith("pulumi:")) return member;
  const paths = [...IDENTITY, ...(REPLACING.find(([pattern]) => pattern.test(kind))?.[1] ?? [])];
  const outputs = mapValues(member.outputs, (field, key) => ({
    ...field,
    type: asFilledIn(field.type),
    required: key === "metadata" || !(key in member.inputs) || field.constant !== undefined,
  }));
  return { ...member, inputs: answered(member.inputs, paths), outputs };
}

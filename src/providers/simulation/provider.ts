// The provider port, answered by the simulated cloud.
import { StackstepError } from "../../model/errors.ts";
import type { InvokeResult } from "../../model/goal.ts";
import { typeOf } from "../../model/urn.ts";
import { blind, containsUnknown, mapValues, own, type Properties, secret } from "../../model/values.ts";
import type { PackageSchema } from "../../ports/packages.ts";
import type { Capabilities, DiffRequest, DiffResult, Provider } from "../../ports/provider.ts";
import { READS_MANIFESTS } from "../schema/tokens.ts";
import { check, withSecretFields } from "./check.ts";
import { construct } from "./components.ts";
import { conform } from "./conform.ts";
import { diff, diffConfig, PLACES } from "./diff.ts";
import { digest } from "./digest.ts";
import { faultInjector } from "./faults.ts";
import { nextName } from "./identity.ts";
import { answerRead, create, freshOutputs, lookUp, previewUpdate, remove, update } from "./lifecycle.ts";
import { keepsItsName } from "./naming.ts";
import { outputsOf } from "./outputs.ts";
import { replacementRule } from "./replacing.ts";
import { functionSubject, heldTo, resourceSubject, type Subject } from "./subject.ts";
import { isReplacedDeleteFirst, TEACHING_PACKAGE, teachingFailures, teachingSchemaText } from "./teaching.ts";
import type { World } from "./world.ts";

const CAPABILITIES: Capabilities = { acceptSecrets: true, supportsPreview: true, supportsAutonaming: true };

function invoke(subject: Subject, args: Properties): InvokeResult {
  const { schema, shape, token } = subject;
  if (schema && !shape) throw new StackstepError("not-found", `The schema of ${schema.name} has no function ${token}`);
  const held = heldTo(subject);
  const { inputs, failures } = held ? conform(args, held.shape.inputs, held.schema) : { inputs: args, failures: [] };
  if (failures.length > 0) return { outputs: {}, failures };
  // Secrets are left out of the digest, so that no result in the clear depends on one.
  const owner = containsUnknown(inputs) ? undefined : digest(JSON.stringify(blind(inputs)));
  const outputs = outputsOf(subject, owner, inputs);
  return { outputs: schema?.advisory ? { ...outputs, ...inputs } : outputs };
}

/** One provider of the simulated cloud. In a preview it writes nothing. */
export function simulatedProvider(world: World, schema: PackageSchema | undefined, preview: boolean): Provider {
  const endDelays = new AbortController();
  const faulty = faultInjector(world, preview, endDelays.signal);
  let place: Properties = {};
  const subjectOf = async (urn: string): Promise<Subject> => ({
    ...(await resourceSubject(schema, typeOf(urn))),
    place,
  });
  /** The resources that a preview made up a blank object for. */
  const blanks = new Set<string>();

  async function compare(request: DiffRequest): Promise<DiffResult> {
    const subject = await subjectOf(request.urn);
    const object = world.find(subject.token, request.id);
    if (!object && !world.isGone(subject.token, request.id)) world.elsewhere.add(request.id);
    if ((object?.blank || blanks.has(request.urn)) && Object.keys(request.oldInputs).length === 0) {
      const isDescribed = Object.keys(request.news).length > 0 && !containsUnknown(request.news);
      if (object && isDescribed && !preview) {
        await world.save({ ...object, urn: request.urn, inputs: request.news, blank: false });
      }
      return { changes: "none" };
    }
    const result = diff(subject, request, replacementRule(subject, world.settings().replaceOn), object);
    const isDeletedFirst = isReplacedDeleteFirst(subject.token) || keepsItsName(subject, request);
    return result.replaces?.length && isDeletedFirst ? { ...result, deleteBeforeReplace: true } : result;
  }

  return {
    handshake: CAPABILITIES,
    // No setting is required, since the simulation needs no credentials.
    async checkConfig({ urn, olds, news }) {
      const shapes = (await subjectOf(urn)).shape?.inputs ?? {};
      if (schema?.advisory) return { inputs: withSecretFields(schema, shapes, news, olds) };
      return { inputs: mapValues(news, (value, key) => (own(shapes, key)?.secret ? secret(value) : value)) };
    },
    diffConfig: async (request) => diffConfig(request),
    async configure({ args }) {
      place = Object.fromEntries(Object.entries(args).filter(([key]) => PLACES.includes(key)));
      return CAPABILITIES;
    },
    check: (request) =>
      faulty("check", request.urn, async () => {
        const subject = await subjectOf(request.urn);
        const { inputs, failures = [] } = check(subject, request, () => nextName(world, subject, request.urn), world);
        return { inputs, failures: [...failures, ...teachingFailures(subject.token, inputs)] };
      }),
    diff: (request) => faulty("diff", request.urn, () => compare(request)),
    async create(request) {
      const subject = await subjectOf(request.urn);
      if (preview || request.preview) return { id: "", outputs: freshOutputs(subject, undefined, request.inputs) };
      return faulty("create", request.urn, () => create(world, subject, request));
    },
    read: (request) =>
      faulty("read", request.urn, async () => {
        const subject = await subjectOf(request.urn);
        const object = lookUp(world, subject, request);
        if (object && object !== world.find(subject.token, request.id)) {
          if (!preview) await world.save(object);
          else if (object.blank) blanks.add(request.urn);
        }
        return object && answerRead(object, request);
      }),
    async update(request) {
      const subject = await subjectOf(request.urn);
      if (preview || request.preview) return { outputs: previewUpdate(world, subject, request) };
      const { outputs } = await faulty("update", request.urn, () => update(world, subject, request));
      return { outputs };
    },
    async delete(request) {
      if (!preview)
        await faulty("delete", request.urn, async () => remove(world, await subjectOf(request.urn), request));
    },
    invoke: ({ token, args }) =>
      faulty("invoke", token, async () =>
        READS_MANIFESTS.test(token)
          ? (await import("./manifests.ts")).objectsIn(token, args)
          : invoke(await functionSubject(schema, token), args),
      ),
    call: ({ token, args }) => faulty("invoke", token, async () => invoke(await functionSubject(schema, token), args)),
    construct: async (request, monitor) => construct(await resourceSubject(schema, request.type), request, monitor),
    ...(schema?.name === TEACHING_PACKAGE ? { getSchema: async () => teachingSchemaText() } : {}),
    cancel: async () => endDelays.abort(),
    close: async () => endDelays.abort(),
  };
}

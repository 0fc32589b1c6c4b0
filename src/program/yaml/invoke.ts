// Evaluates `fn::invoke`, a call to a provider's function.
import { contentHash } from "../../model/assets.ts";
import { hasCode, messageOf, StackstepError } from "../../model/errors.ts";
import type { InvokeResult } from "../../model/goal.ts";
import {
  isPlainObject,
  isSecret,
  mapValues,
  own,
  type Properties,
  secret,
  UNKNOWN,
  type Value,
} from "../../model/values.ts";
import { echoed } from "../../providers/simulation/plausible.ts";
import { Redactor } from "../../secrets/redactor.ts";
import { kindOfValue, referenceTo } from "./access.ts";
import type { Member } from "./catalog.ts";
import type { Invoke } from "./expressions.ts";
import { Abandoned, computeFrom, derive, type Evaluated, type Frame, fail, settle } from "./frame.ts";
import { measure } from "./measure.ts";
import { place } from "./placement.ts";
import { refuseSecretKeys, withoutNulls } from "./properties.ts";
import { fillIn } from "./stand-ins.ts";
import type { Declaration } from "./template.ts";
import { toJson, utf8 } from "./text-forms.ts";

/** `variable` is given if the invoke is the whole of one. */
export async function invoke(expression: Invoke, frame: Frame, variable?: Declaration): Promise<Evaluated> {
  const { run } = frame;
  const member = run.catalog.get(expression.token) as Member;
  const [args, { choice, dependsOn }] = await settle([
    run.evaluate(expression.args, frame),
    place(member.token, expression.options, variable, frame),
  ]);

  const result = await computeFrom([args], expression, frame, async ([given = null]) => {
    refuseSecretKeys(args.value, "An argument", expression.args, frame);
    const values = withoutNulls(given ?? {});
    if (!isPlainObject(values))
      return fail(frame, expression.args, `The arguments must be a map, not ${kindOfValue(values)}`);
    if (run.report.errors > 0 && !run.info.preview) throw new Abandoned();
    let answer: InvokeResult;
    try {
      // The engine opens them for a provider that takes no secrets, and hides them in what it logs.
      const marked = isSecret(args.value) ? mapValues(values, secret) : (withoutNulls(args.value ?? {}) as Properties);
      answer = await run.monitor.invoke({
        token: member.token,
        args: marked,
        ...choice,
        dependsOn: dependsOn.map(({ urn }) => urn),
      });
    } catch (error) {
      if (hasCode(error, "cancelled")) throw error;
      const code = error instanceof StackstepError ? error.code : "provider-failed";
      return fail(frame, expression.token, `\`${member.token}\` failed${cause(messageOf(error), args)}`, code);
    }
    if (answer.failures?.length) {
      const reasons = answer.failures.map(({ property, reason }) => (property ? `\`${property}\`: ${reason}` : reason));
      fail(
        frame,
        expression.token,
        `\`${member.token}\` refused its arguments${cause(reasons.join("; "), args)}`,
        "check-failed",
      );
    }
    if (answer.unknown) return UNKNOWN;
    const outputs = member.advice ? echoed(answer.outputs, values) : answer.outputs;
    const value = await resultOf(expression, member, values, outputs, frame, measure(args.value).secret);
    return measure(outputs).secret ? secret(value) : value;
  });
  return { ...derive(result.value, [result, ...dependsOn.map(referenceTo)]), simulated: !!run.standIn };
}

/** The provider saw secret arguments in the clear, and may quote them. */
function cause(message: string, args: Evaluated): string {
  // Even the shortest are looked for, as these few values are the ones that it is likely to quote.
  const redactor = new Redactor(1);
  redactor.learn(args.value);
  return `: ${redactor.scrub(message)}`;
}

async function resultOf(
  expression: Invoke,
  member: Member,
  args: Properties,
  given: Properties,
  frame: Frame,
  fromSecret: boolean,
): Promise<Value> {
  const { standIn, usages } = frame.run;
  const { token, shape } = member;
  const field = expression.return;
  const isBare = shape && !field && Object.keys(shape.outputs).length === 0 && Object.keys(given).length === 1;
  let result = isBare ? (Object.values(given)[0] as Value) : given;
  if (standIn) {
    const owner = (await contentHash(utf8(toJson(args)))).slice(0, 16);
    const usage = usages.get(expression) ?? {};
    // With no schema, a result that is used as a whole may be a bare value.
    const isUnlike = !shape && !field && usage.kind !== undefined && usage.kind !== "object";
    result = fillIn(isUnlike ? undefined : result, usage, (path, kind) => standIn(token, owner, path, kind));
  }
  if (!field) return result;
  const value = own(result as Properties, field.name);
  if (value !== undefined || own(shape?.outputs, field.name)) return value ?? null;
  const hint = fromSecret ? "" : frame.scope.body.problems.suggest(field.name, Object.keys(given));
  return fail(frame, field, `The result of \`${token}\` has no field \`${field.name}\`${hint}`);
}

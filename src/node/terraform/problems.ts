// A provider's diagnostics as failures, errors and warnings.
import { StackstepError } from "../../model/errors.ts";
import type { CheckFailure } from "../../model/goal.ts";
import { formatPath } from "../../model/paths.ts";
import type { Properties } from "../../model/values.ts";
import type { Log } from "../../rpc/monitor/engine-service.ts";
import { Redactor } from "../../secrets/redactor.ts";
import type { Problem } from "./client.ts";
import { toPropertyPath, withSecrets } from "./properties.ts";
import type { Type } from "./schema.ts";

export const errorsIn = (problems: readonly Problem[]) => problems.filter(({ severity }) => severity === "error");

/** Until it has an answer, the engine does not know which of the `inputs` that a provider may quote are sensitive. */
export function withoutSecrets(problems: readonly Problem[], inputs: Properties, type: Type): Problem[] {
  const redactor = new Redactor();
  redactor.learn(withSecrets(inputs, type));
  return problems.map((each) => ({
    ...each,
    summary: redactor.scrub(each.summary),
    detail: redactor.scrub(each.detail),
  }));
}

function toFailure({ summary, detail, path }: Problem, type: Type): CheckFailure {
  const reason = [summary.trim(), detail.trim()].filter(Boolean).join(": ");
  return { property: formatPath(toPropertyPath(path, type)), reason };
}

export const failureText = ({ property, reason }: CheckFailure) => (property ? `${property}: ${reason}` : reason);

export function refuse(failures: readonly CheckFailure[], code: "provider-failed" | "check-failed"): void {
  if (failures.length > 0) throw new StackstepError(code, failures.map(failureText).join("\n"));
}

/** Gives the errors among `problems`, and logs each warning once, however often a resource is planned. */
export type Review = (problems: readonly Problem[], type: Type, urn?: string) => CheckFailure[];

export function reviewer(log: Log): Review {
  const logged = new Set<string>();
  return (problems, type, urn) => {
    for (const warning of problems.filter(({ severity }) => severity === "warning")) {
      const message = failureText(toFailure(warning, type));
      if (!logged.has(`${urn} ${message}`)) log({ severity: "warning", urn, message });
      logged.add(`${urn} ${message}`);
    }
    return errorsIn(problems).map((error) => toFailure(error, type));
  };
}
